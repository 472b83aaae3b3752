tools += {'nir-fuzz': files('campaign.c', 'findings.c', 'main.c')}
