<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tenure">
    <comment>Tenure recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.tenure"/>
    <magic priority="80">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="TNUR"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-tenure-journal">
    <comment>Tenure journal</comment>
    <glob pattern="*.tjournal"/>
    <magic priority="80"><match type="string" offset="0" value="\x89TenureJ"/></magic>
  </mime-type>
  <!-- Other logs share the extension. They stay text because this type is not declared to be. -->
  <mime-type type="application/x-clr-profiler-log">
    <comment>CLR Profiler log</comment>
    <glob pattern="*.log"/>
    <magic priority="80"><match type="string" offset="0:3" value="f 0 NATIVE FUNCTION"/></magic>
  </mime-type>
  <mime-type type="application/x-gcdump">
    <comment>.NET heap dump</comment>
    <glob pattern="*.gcdump"/>
    <magic priority="80">
      <match type="string" offset="4" value="!FastSerialization.1">
        <match type="string" offset="39" value="GCHeapDump"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-nettrace">
    <comment>.NET trace</comment>
    <glob pattern="*.nettrace"/>
    <glob pattern="*.netperf"/>
    <magic priority="80"><match type="string" offset="0" value="Nettrace"/></magic>
  </mime-type>
  <mime-type type="application/x-ms-etl">
    <comment>Windows event trace</comment>
    <glob pattern="*.etl"/>
  </mime-type>
  <mime-type type="application/x-zipped-trace">
    <comment>Zipped .NET trace</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.etl.zip"/>
    <glob pattern="*.nettrace.zip"/>
    <glob pattern="*.netperf.zip"/>
    <glob pattern="*.diagsession"/>
    <glob pattern="*.vspx"/>
  </mime-type>
</mime-info>
