# Entered once the library exists: see gcogen_dep, build_gir and gcogen_gir.
