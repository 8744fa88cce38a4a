/* The settings of /etc/perfconfig and ~/.perfconfig, some of which stand for options. */
#pragma once

#include "util/base/log.h"
#include "util/base/options.h"

struct config_entry {
	char *key; /* "section.name", in lower case */
	char *value;
};

/* A later entry has replaced an earlier one. A zeroed config is empty. */
DEFINE_VECTOR(config, struct config_entry);

enum config_scope { CONFIG_SYSTEM = 1, CONFIG_USER = 2, CONFIG_ALL = CONFIG_SYSTEM | CONFIG_USER };

void config__deinit(struct config *config);
/* To be freed; NULL without a home directory. */
char *config__path(enum config_scope scope);
MUST_CHECK struct error *config__parse(struct config *config, const char *text);
MUST_CHECK struct error *config__read(struct config *config, enum config_scope scope,
				      const struct log *log);
void config__print_file(const struct config *config, struct output *out);

const char *config__get(const struct config *config, const char *key);
MUST_CHECK struct error *config__set(struct config *config, const char *key, const char *value);

bool config_key__is_used(const char *key);
/* Before the command line is parsed. The config must outlive the options' settings. */
MUST_CHECK struct error *config__apply(const struct config *config, const char *command,
				       const struct options *options);
