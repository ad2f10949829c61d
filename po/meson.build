i18n.gettext('tenure', preset: 'glib')
