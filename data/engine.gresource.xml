<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/perfmonitor/engine">
    <file>models.ini</file>
    <file>presets.ini</file>
    <file>metrics/arm.metrics</file>
    <file>metrics/broadwell.metrics</file>
    <file>metrics/common.metrics</file>
    <file>metrics/core2.metrics</file>
    <file>metrics/goldencove.metrics</file>
    <file>metrics/gracemont.metrics</file>
    <file>metrics/haswell.metrics</file>
    <file>metrics/icelake.metrics</file>
    <file>metrics/intel.metrics</file>
    <file>metrics/k8.metrics</file>
    <file>metrics/netburst.metrics</file>
    <file>metrics/sapphirerapids.metrics</file>
    <file>metrics/skylake.metrics</file>
    <file>metrics/skylakex.metrics</file>
    <file>metrics/x86.metrics</file>
    <file>metrics/zen2.metrics</file>
    <file>metrics/zen3.metrics</file>
    <file>metrics/zen4.metrics</file>
    <file>metrics/zen5.metrics</file>
  </gresource>
</gresources>
