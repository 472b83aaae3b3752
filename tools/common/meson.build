common_sources = []
