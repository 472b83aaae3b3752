import nirtext_lit
nirtext_lit.configure(config)  # noqa: F821
