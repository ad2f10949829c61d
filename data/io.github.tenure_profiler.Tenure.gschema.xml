<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="tenure">
  <schema id="io.github.tenure_profiler.Tenure" path="/io/github/tenure_profiler/Tenure/">
    <key name="window-size" type="(ii)">
      <default>(1240, 780)</default>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
    </key>
    <!-- A bit for each section of the sidebar that shows all its views. -->
    <key name="open-sections" type="u">
      <default>0</default>
    </key>
    <!-- By "VIEW", 1 to show its chart plus 2 for its table. By "VIEW/COLUMN", 1 to show it. -->
    <key name="view-choices" type="a{su}">
      <default>{}</default>
    </key>
    <!-- URIs, the latest first. -->
    <key name="recent-files" type="as">
      <default>[]</default>
    </key>
    <!-- What Record a Program was last given. -->
    <key name="program" type="s">
      <default>''</default>
    </key>
    <key name="arguments" type="s">
      <default>''</default>
    </key>
    <key name="folder" type="s">
      <default>''</default>
    </key>
    <!-- The command that reaches tenure-collect; empty for this machine. -->
    <key name="via" type="s">
      <default>''</default>
    </key>
    <!-- 0 is every one, 1 a sample and 2 none. -->
    <key name="allocations" type="u">
      <range min="0" max="2"/>
      <default>0</default>
    </key>
    <key name="snapshot-at-exit" type="b">
      <default>false</default>
    </key>
  </schema>
</schemalist>
