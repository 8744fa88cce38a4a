/*
 * Writes JSON as it comes, and puts in the commas. A 'key' is the name of a member, which needs no
 * escaping; or NULL for an item of an array.
 */
#pragma once

#include "util/base/output.h"

struct json {
	struct output *out;
	const char *colon, *comma; /* with their spaces; NULL for none */
	bool needs_comma;
};

static inline void json__separate(struct json *json)
{
	if (json->needs_comma && UNLIKELY(json->comma))
		output__text(json->out, json->comma);
	else if (json->needs_comma)
		output__char(json->out, ',');
	json->needs_comma = false;
}

/* Starts a value, which the caller then writes to the output that is returned. */
static inline struct output *json__value(struct json *json, const char *key)
{
	json__separate(json);
	json->needs_comma = true;
	if (!key)
		return json->out;

	const size_t length = strlen(key);
	char *at = output__reserve(json->out, length + 3);

	*at = '"';
	at = mempcpy(mempcpy(at + 1, key, length), "\":", 2);
	json->out->length = at - json->out->data - !!json->colon;
	if (UNLIKELY(json->colon))
		output__text(json->out, json->colon);
	return json->out;
}

/* 'bracket' is '{' or '[', and then the one that matches it. */
static inline void json__open(struct json *json, const char *key, char bracket)
{
	output__char(json__value(json, key), bracket);
	json->needs_comma = false;
}

static inline void json__close(struct json *json, char bracket)
{
	output__char(json->out, bracket);
	json->needs_comma = true;
}

/* White space before the next member or item. */
static inline void json__space(struct json *json, const char *space)
{
	json__separate(json);
	output__text(json->out, space);
}

/* NULL is null. */
static inline void json__text(struct json *json, const char *key, const char *text)
{
	if (text)
		output__json_string(json__value(json, key), text, strlen(text));
	else
		output__text(json__value(json, key), "null");
}

/* For a key that comes from a recording. Its value follows, with a key of NULL. */
static inline void json__key(struct json *json, const char *key)
{
	json__text(json, NULL, key);
	output__text(json->out, json->colon ?: ":");
	json->needs_comma = false;
}

static inline void json__signed(struct json *json, const char *key, int64_t number)
{
	output__signed(json__value(json, key), number, 0);
}

static inline void json__unsigned(struct json *json, const char *key, uint64_t number)
{
	output__unsigned(json__value(json, key), number, 0);
}

/* As a string, since JSON's numbers lose the low bits of 64. */
static inline void json__address(struct json *json, const char *key, uint64_t address)
{
	output__text(json__value(json, key), "\"0x");
	output__hex(json->out, address, 0);
	output__char(json->out, '"');
}
