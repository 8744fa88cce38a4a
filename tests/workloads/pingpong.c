/* pingpong PAIRS ROUNDS: pairs of threads pass a byte back and forth, to keep a scheduler busy. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct player {
	pthread_t thread;
	int inbox[2];
	const struct player *partner;
	long rounds;
};

static void *play(void *argument)
{
	const struct player *player = argument;
	char ball = 0;

	for (long i = 0; i < player->rounds; i++) {
		if (read(player->inbox[0], &ball, 1) != 1 ||
		    write(player->partner->inbox[1], &ball, 1) != 1)
			err(EXIT_FAILURE, "lost the ball");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: pingpong PAIRS ROUNDS");

	const long count = 2 * strtol(argv[1], NULL, 10);
	struct player *players = calloc(count, sizeof(*players));

	for (long i = 0; i < count; i++) {
		players[i].partner = &players[i ^ 1];
		players[i].rounds = strtol(argv[2], NULL, 10);
		if (pipe(players[i].inbox) ||
		    pthread_create(&players[i].thread, NULL, play, &players[i]))
			errx(EXIT_FAILURE, "cannot start thread %ld", i);
	}
	for (long i = 0; i < count; i += 2) {
		if (write(players[i].inbox[1], "", 1) != 1)
			err(EXIT_FAILURE, "cannot serve");
	}
	for (long i = 0; i < count; i++)
		pthread_join(players[i].thread, NULL);
	free(players);
	return 0;
}
