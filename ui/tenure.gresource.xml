<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/tenure_profiler/Tenure">
    <file>activity.ui</file>
    <file>chart-view.ui</file>
    <file>chip-bar.ui</file>
    <file>filter-dialog.ui</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>process-picker.ui</file>
    <file>record-dialog.ui</file>
    <file>report-page.ui</file>
    <file>search-dialog.ui</file>
    <file>sidebar.ui</file>
    <file>start-page.ui</file>
    <file>status-card.ui</file>
    <file>table-view.ui</file>
    <file>window.ui</file>
    <file>style.css</file>
  </gresource>
  <gresource prefix="/io/github/tenure_profiler/Tenure/icons/scalable/actions">
    <file alias="tn-attach-symbolic.svg">icons/tn-attach-symbolic.svg</file>
    <file alias="tn-chart-symbolic.svg">icons/tn-chart-symbolic.svg</file>
    <file alias="tn-filter-symbolic.svg">icons/tn-filter-symbolic.svg</file>
    <file alias="tn-mark-symbolic.svg">icons/tn-mark-symbolic.svg</file>
  </gresource>
  <gresource prefix="/io/github/tenure_profiler/Tenure/icons/scalable/apps">
    <file>io.github.tenure_profiler.Tenure.svg</file>
  </gresource>
</gresources>
