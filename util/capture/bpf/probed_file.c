#include "util/capture/bpf/probed_file.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/stat.h>

void probed_path__print(const struct probed_path *path, struct output *out)
{
	size_t end = MIN(path->size, sizeof(path->names));

	output__text(out, path->is_cut ? "..." : "");
	while (end) {
		const char *before = memrchr(path->names, '\0', end - 1);
		const char *name = before ? before + 1 : path->names;

		output__text(out, path->is_rootless && end == path->size ? "" : "/");
		output__bytes(out, name, path->names + end - 1 - name);
		end = name - path->names;
	}
}

void probed_file__print_briefly(const struct probed_file *file, struct output *out)
{
	const struct probed_socket *socket = &file->socket;
	const bool is_internet = socket->family == AF_INET || socket->family == AF_INET6;
	char address[INET6_ADDRSTRLEN];

	if (is_internet && socket->peer_port &&
	    inet_ntop(socket->family, socket->peer_address, address, sizeof(address)))
		output__printf(out, socket->family == AF_INET6 ? "[%s]:%u" : "%s:%u", address,
			       socket->peer_port);
	else if (is_internet && socket->own_port)
		output__printf(out, "port %u", socket->own_port);
	else if (S_ISFIFO(file->mode) && (file->path.is_rootless || !file->path.size))
		output__printf(out, "pipe:[%" PRIu64 "]", (uint64_t)file->inode);
	else if (S_ISDIR(file->mode) && !file->path.size)
		output__char(out, '/');
	else
		probed_path__print(&file->path, out);
}

void probed_file__print(const struct probed_file *file, struct output *out)
{
	if (S_ISSOCK(file->mode))
		output__printf(out, "socket:[%" PRIu64 "] ", (uint64_t)file->inode);
	else if (file->path.is_rootless && file->path.names[0] == '[')
		output__text(out, "anon_inode:");

	const size_t length = out->length;

	probed_file__print_briefly(file, out);
	out->length -= S_ISSOCK(file->mode) && out->length == length;
}
