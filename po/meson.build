i18n.gettext('perfmonitor', preset: 'glib')
