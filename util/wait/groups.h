/* Sets apart the threads of an account that merely wait, and puts those that are alike together. */
#pragma once

#include "util/wait/account.h"

void account__form_groups(struct account *account);
