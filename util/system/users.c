#include "util/system/users.h"

#include "util/base/output.h"
#include "util/base/text.h"

#include <pwd.h>

enum { ACCOUNT_BUFFER_SIZE = 16 * 1024 };

struct error *users__find(const char *text, uid_t *uid)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *name = text__trim(copy);
	char buffer[ACCOUNT_BUFFER_SIZE];
	struct passwd account;
	struct passwd *found = NULL;

	getpwnam_r(name, &account, buffer, sizeof(buffer), &found);
	if (found) {
		*uid = found->pw_uid;
		return NULL;
	}

	uint64_t number = 0;
	OWNED(error) not_a_number = text__to_u64(name, &number);

	if (not_a_number)
		return error__hint(error__new("there is no user '%s'", name),
				   "give an account's name, or a uid, which needs no account");
	if (number >= (uid_t)-1)
		return error__new("'%s' is too large for a uid", name);
	*uid = number;
	return NULL;
}

struct error *users__parse(const char *text, struct u32_vector *uids)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	text_list__split(&names, text, ",");
	if (!names.count)
		return error__usage("the list of users is empty");
	vector__for_each (name, &names) {
		uid_t uid = 0;

		TRY(users__find(*name, &uid));
		if (!users__has(uids, uid))
			vector__push(uids, uid);
	}
	return NULL;
}

bool users__has(const struct u32_vector *uids, uid_t uid)
{
	vector__for_each (item, uids) {
		if (*item == uid)
			return true;
	}
	return false;
}

static char *account_text(uid_t uid, bool wants_home)
{
	char buffer[ACCOUNT_BUFFER_SIZE];
	struct passwd account;
	struct passwd *found = NULL;

	getpwuid_r(uid, &account, buffer, sizeof(buffer), &found);
	return found ? xstrdup(wants_home ? found->pw_dir : found->pw_name) : NULL;
}

char *users__name(uid_t uid)
{
	return account_text(uid, false);
}

char *users__home(uid_t uid)
{
	return account_text(uid, true);
}

char *users__describe(const struct u32_vector *uids)
{
	SCRATCH(text);

	vector__for_each (uid, uids) {
		AUTO_FREE char *name = users__name(*uid);

		if (text.length)
			output__char(&text, ',');
		if (name)
			output__text(&text, name);
		else
			output__unsigned(&text, *uid, 0);
	}
	return xstrdup(output__string(&text));
}
