<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/perfmonitor/PerfMonitor">
    <file>notice_bar.ui</file>
    <file>period_bar.ui</file>
    <file>ranking_panel.ui</file>
    <file>spec_editor.ui</file>
    <file>style.css</file>
    <file>title.ui</file>
    <file>unlock_bar.ui</file>
    <file>window-icon.png</file>
    <file>window.ui</file>
  </gresource>
  <gresource prefix="/org/perfmonitor/PerfMonitor/icons/scalable/apps">
    <file>org.perfmonitor.PerfMonitor.svg</file>
  </gresource>
</gresources>
