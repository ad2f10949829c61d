charts_sources += files('treemap-chart.c')
