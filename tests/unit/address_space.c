#include "tests/support/unit.h"

#include "util/session/address_space.h"

enum { PAGES = 200, SPACES = 4, PAGE = 1 << 18 };

/* What each page of each space should hold: the mapping's inode, and its offset in the file. */
struct page {
	uint64_t inode, file_offset;
};

static void assert_space(struct address_space *space, const struct page *model)
{
	AUTO_VECTOR struct mapping_vector listed = {};
	uint64_t previous_end = 0;

	for (uint64_t page = 0; page < PAGES; page++) {
		const struct mapping *found = address_space__find(space, page * PAGE);

		assert_int_equal(found ? found->inode : 0, model[page].inode);
		if (found)
			assert_int_equal(found->file_offset + page * PAGE - found->start,
					 model[page].file_offset);
	}
	address_space__list(space, &listed);
	vector__for_each (mapping, &listed) {
		assert_true(previous_end <= mapping->start && mapping->start < mapping->end);
		previous_end = mapping->end;
	}
}

TEST(overlaps_and_copies_agree_with_a_table_of_pages)
{
	static struct page model[SPACES][PAGES];
	struct address_space spaces[SPACES] = {};
	struct dso dso = {};
	uint64_t seed = 1;

	for (uint64_t step = 1; step <= 3000; step++) {
		const uint64_t which = random_below(&seed, SPACES);
		const uint64_t other = random_below(&seed, SPACES);
		const uint64_t first = random_below(&seed, PAGES);
		const uint64_t end = first + random_below(&seed, MIN(PAGES - first, 30U) + 1);
		const uint64_t action = random_below(&seed, 10);
		const struct mapping mapping = {
			.start = first * PAGE, .end = end * PAGE, .dso = &dso, .inode = step
		};

		if (action == 0) {
			address_space__assign(&spaces[which], &spaces[other]);
			memmove(model[which], model[other], sizeof(model[0]));
		} else if (action == 1) {
			address_space__remove(&spaces[which], mapping.start, mapping.end);
			memset(&model[which][first], 0, (end - first) * sizeof(struct page));
		} else {
			address_space__insert(&spaces[which], &mapping);
			for (uint64_t page = first; page < end; page++)
				model[which][page] = (struct page){ step, (page - first) * PAGE };
		}
		assert_space(&spaces[which], model[which]);
		assert_space(&spaces[other], model[other]);
	}
	for (size_t i = 0; i < SPACES; i++)
		address_space__deinit(&spaces[i]);
	assert_int_equal(dso.mappings, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlaps_and_copies_agree_with_a_table_of_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
