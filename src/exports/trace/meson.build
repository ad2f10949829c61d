exports_sources += files('chrome.c')
export_names += 'chrome'
