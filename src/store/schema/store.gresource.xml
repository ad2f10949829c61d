<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tenure_profiler/Tenure/schema">
    <file>core.sql</file>
    <file>heap.sql</file>
    <file>events.sql</file>
  </gresource>
</gresources>
