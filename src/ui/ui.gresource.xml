<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/perfmonitor/PerfMonitor">
    <file>function_view.ui</file>
    <file>notice_bar.ui</file>
    <file>node_row.ui</file>
    <file>tree_panel.ui</file>
    <file>compare_panel.ui</file>
    <file>period_bar.ui</file>
    <file>spec_editor.ui</file>
    <file>style.css</file>
    <file>title.ui</file>
    <file>unlock_bar.ui</file>
    <file>what_ran.ui</file>
    <file>what_ran_footer.ui</file>
    <file>what_ran_offer.ui</file>
    <file>window-icon.png</file>
    <file>window.ui</file>
  </gresource>
  <gresource prefix="/org/perfmonitor/PerfMonitor/icons/scalable/apps">
    <file>org.perfmonitor.PerfMonitor.svg</file>
  </gresource>
</gresources>
