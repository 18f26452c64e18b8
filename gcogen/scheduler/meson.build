gcogen_sources += files(
)

gcogen_headers += files(
)
