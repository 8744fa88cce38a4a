#include "ui/export/tarball.h"

#include <bzlib.h>
#include <inttypes.h>
#include <tar.h>
#include <time.h>

enum { BLOCK = 512, STEP = 128 * BLOCK, FASTEST = 1 };
enum { MODE_AT = 100, CHECKSUM_AT = 148, TYPE_AT = 156, MAGIC_AT = 257 };

#define LARGEST_MEMBER (1ULL << 33)

struct tarball {
	bz_stream stream;
	struct output *out;
	char bytes[STEP];
};

struct tarball *tarball__new(struct output *out)
{
	struct tarball *tarball = xcalloc(1, sizeof(*tarball));

	tarball->out = out;
	if (BZ2_bzCompressInit(&tarball->stream, FASTEST, 0, 0) != BZ_OK)
		out_of_memory();
	return tarball;
}

void tarball__delete(struct tarball *tarball)
{
	if (tarball)
		BZ2_bzCompressEnd(&tarball->stream);
	free(tarball);
}

/* Takes so many of its bytes, with zeroes up to a whole block. */
static void compress(struct tarball *tarball, size_t size, int action)
{
	bz_stream *stream = &tarball->stream;

	memset(tarball->bytes + size, 0, -size % BLOCK);
	stream->next_in = tarball->bytes;
	stream->avail_in = roundup(size, BLOCK);
	for (int status = BZ_FINISH_OK; stream->avail_in || status == BZ_FINISH_OK;) {
		stream->next_out = output__reserve(tarball->out, stream->avail_out = STEP);
		status = BZ2_bzCompress(stream, action);
		tarball->out->length += STEP - stream->avail_out;
	}
}

static void add_header(struct tarball *tarball, const char *name, uint64_t size, const char *target)
{
	char *header = memset(tarball->bytes, 0, BLOCK);
	unsigned int sum = 0;

	snprintf(header, MODE_AT, "%s", name);
	snprintf(header + MODE_AT, MAGIC_AT - MODE_AT,
		 "0000644 0000000 0000000 %011" PRIo64 " %011" PRIo64 " %8s%c%s", size,
		 (uint64_t)time(NULL), "", *target ? SYMTYPE : REGTYPE, target);
	memcpy(header + MAGIC_AT, TMAGIC "\0" TVERSION, TMAGLEN + TVERSLEN);
	for (size_t i = 0; i < BLOCK; i++)
		sum += (uint8_t)header[i];
	snprintf(header + CHECKSUM_AT, TYPE_AT - CHECKSUM_AT, "%06o", sum & 0777777);
	compress(tarball, BLOCK, BZ_RUN);
}

void tarball__add_link(struct tarball *tarball, const char *name, const char *target)
{
	add_header(tarball, name, 0, target);
}

struct error *tarball__add(struct tarball *tarball, const char *name, const struct elf_file *file)
{
	if (file->size >= LARGEST_MEMBER)
		return error__new("'%s' is too large for an archive", file->path);
	add_header(tarball, name, file->size, "");
	for (uint64_t at = 0; at < file->size; at += STEP) {
		const size_t size = MIN(file->size - at, (uint64_t)STEP);

		if (elf_file__read(file, at, tarball->bytes, size) != size)
			return error__new("'%s' shrank while it was read", file->path);
		compress(tarball, size, BZ_RUN);
	}
	return NULL;
}

void tarball__finish(struct tarball *tarball)
{
	memset(tarball->bytes, 0, 2 * BLOCK);
	compress(tarball, 2 * BLOCK, BZ_FINISH);
}
