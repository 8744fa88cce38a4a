#include "util/data/write/writer.h"

#include "util/data/write/encode.h"
#include "util/data/write/writer_header.h"

#include <errno.h>
#include <zstd.h>

/* Each frame starts without a history to match against, so short ones compress worse. */
enum { SHORTEST_FRAME = 4 * 1024 * 1024 };

struct writer {
	struct writer_options options;
	struct output out;
	struct file_header header;
	struct writer_totals totals;
	ZSTD_CCtx *compressor; /* NULL while records are written as they are */
	struct output uncompressed; /* less than one piece */
	uint64_t frame_length; /* before compression */
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
	output__bytes(&writer->out, bytes, size);
	writer->totals.size += size;
}

struct error *writer__new(const struct writer_options *options, const struct recording *recording,
			  struct writer **writer)
{
	SCRATCH(opening);
	struct file_header header = {};

	if (options->pipe)
		TRY(pipe_header__encode(recording, &opening));
	else
		file_header__encode(recording, &header, &opening);
	*writer = xmalloc(sizeof(**writer));
	**writer = (struct writer){ *options, .header = header, .uncompressed = OUTPUT_MEMORY };
	output__init(&(*writer)->out, options->fd, options->name);
	put(*writer, opening.data, opening.length);
	return NULL;
}

void writer__delete(struct writer *writer)
{
	if (!writer)
		return;
	ZSTD_freeCCtx(writer->compressor);
	output__deinit(&writer->uncompressed);
	output__deinit(&writer->out);
	free(writer);
}

/*
 * All pieces form one zstd stream, which is flushed after each so that a reader needs no more. Its
 * frames end with rounds, so that each holds whole records and can be unpacked without the others.
 */
static void compress_piece(struct writer *writer, bool ends_round)
{
	struct perf_event_header header = { .type = RECORD_COMPRESSED };
	ZSTD_inBuffer piece = { writer->uncompressed.data, writer->uncompressed.length, 0 };

	_Static_assert(ZSTD_COMPRESSBOUND(COMPRESSED_PIECE_SIZE) + sizeof(header) < UINT16_MAX,
		       "a compressed piece must fit in one record");
	if (!piece.size)
		return;

	char *record = output__reserve(&writer->out, UINT16_MAX);
	ZSTD_outBuffer packed = { record, UINT16_MAX, sizeof(header) };

	const bool ends_frame = ends_round && writer->frame_length >= SHORTEST_FRAME;

	writer->frame_length = ends_frame ? 0 : writer->frame_length + piece.size;
	/* With that much room, it can only fail to allocate. */
	if (ZSTD_compressStream2(writer->compressor, &packed, &piece,
				 ends_frame ? ZSTD_e_end : ZSTD_e_flush) != 0)
		out_of_memory();
	header.size = (uint16_t)packed.pos;
	memcpy(record, &header, sizeof(header));
	writer->out.length += packed.pos;
	writer->totals.size += packed.pos;
	writer->totals.before_compression += piece.size;
	writer->totals.after_compression += packed.pos;
	writer->uncompressed.length = 0;
}

void writer__add(struct writer *writer, const void *records, size_t size)
{
	if (!writer->compressor) {
		put(writer, records, size);
		return;
	}
	for (const uint8_t *next = records; size;) {
		const size_t taken = MIN(size, COMPRESSED_PIECE_SIZE - writer->uncompressed.length);

		output__bytes(&writer->uncompressed, next, taken);
		next += taken;
		size -= taken;
		if (writer->uncompressed.length == COMPRESSED_PIECE_SIZE)
			compress_piece(writer, false);
	}
}

static void put_marker(struct writer *writer, uint32_t type)
{
	const struct perf_event_header marker = { .type = type, .size = sizeof(marker) };

	compress_piece(writer, true);
	put(writer, &marker, sizeof(marker));
}

void writer__end_init(struct writer *writer)
{
	put_marker(writer, RECORD_FINISHED_INIT);
	if (!writer->options.compression_level || writer->compressor)
		return;
	writer->compressor = ZSTD_createCCtx();
	if (!writer->compressor)
		out_of_memory();
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
			       writer->options.compression_level);
}

void writer__end_round(struct writer *writer)
{
	put_marker(writer, RECORD_FINISHED_ROUND);
}

struct error *writer__flush(struct writer *writer)
{
	compress_piece(writer, false);
	return output__flush(&writer->out);
}

static struct error *rewrite_header(const struct writer *writer, const struct file_header *header)
{
	const ssize_t written = pwrite(writer->options.fd, header, sizeof(*header), 0);

	if (written == sizeof(*header))
		return NULL;
	return error__errno(written < 0 ? errno : EIO, "cannot write to %s", writer->options.name);
}

/*
 * The header goes first. If we get no further, the file is one that was cut short after its data;
 * the other way round, a reader would take the feature sections for records.
 */
struct error *writer__finish(struct writer *writer, const struct recording *recording)
{
	SCRATCH(closing);
	struct file_header *header = &writer->header;

	TRY(writer__flush(writer));
	if (writer->options.pipe)
		return NULL;
	header->data.size = writer->totals.size - header->data.offset;
	file_header__encode_features(recording, header, &closing);
	TRY(rewrite_header(writer, header));
	put(writer, closing.data, closing.length);
	return output__flush(&writer->out);
}

struct writer_totals writer__totals(const struct writer *writer)
{
	return writer->totals;
}
