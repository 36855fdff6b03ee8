# What both ends share.
engine_sources += files('coder.c', 'connection.c', 'frame_coding.c', 'greeting.c', 'values.c')
# This end.
engine_sources += files(
  'link.c', 'remote_computer.c', 'remote_feed.c', 'remote_offer.c', 'remote_program.c', 'ssh.c',
  'ssh_failure.c')
# The far end.
engine_sources += files('agent.c', 'agent_feeds.c', 'agent_program.c', 'agent_questions.c')
