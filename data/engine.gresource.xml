<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/perfmonitor/engine">
    <file>models.ini</file>
    <file>presets.ini</file>
    <file>metrics/common.metrics</file>
  </gresource>
</gresources>
