// SPDX-License-Identifier: MIT
#include "program.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* As in the kernel. */
#define MAX_INTERPRETERS 5
#define FIRST_LINE 256

static int open_regular(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
		       open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) :
		       -1;
}

static void read_segment(Elf *file, const GElf_Phdr *segment,
			 struct enx_elf *elf)
{
	Elf_Data *data = elf_getdata_rawchunk(
		file, segment->p_offset, segment->p_filesz,
		segment->p_type == PT_DYNAMIC ? ELF_T_DYN : ELF_T_BYTE);
	GElf_Dyn entry;

	if (data && segment->p_type == PT_INTERP)
		snprintf(elf->interpreter, sizeof(elf->interpreter), "%.*s",
			 (int)MIN(data->d_size, sizeof(elf->interpreter)),
			 (char *)data->d_buf);
	for (int i = 0;
	     segment->p_type == PT_DYNAMIC && gelf_getdyn(data, i, &entry);
	     i++) {
		elf->needs_libraries |= entry.d_tag == DT_NEEDED;
		if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
			elf->library = false;
	}
}

static bool has_section(Elf *file, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(file, &names))
		return false;
	for (Elf_Scn *at = NULL; (at = elf_nextscn(file, at));)
		if (gelf_getshdr(at, &header) &&
		    !g_strcmp0(elf_strptr(file, names, header.sh_name), name))
			return true;
	return false;
}

static bool read_elf(Elf *file, struct enx_elf *elf)
{
	const unsigned char *id;
	GElf_Phdr segment;
	GElf_Ehdr header;
	ssize_t size;

	if (!gelf_getehdr(file, &header))
		return false;
	elf->library = elf->position_independent = header.e_type == ET_DYN;
	for (int i = 0; gelf_getphdr(file, i, &segment); i++) {
		/* A file of debug information has no code. */
		elf->native |= segment.p_type == PT_LOAD &&
			       segment.p_flags & PF_X && segment.p_filesz;
		if (segment.p_type == PT_INTERP || segment.p_type == PT_DYNAMIC)
			read_segment(file, &segment, elf);
	}
	elf->library &= !*elf->interpreter;
	elf->go = has_section(file, ".go.buildinfo");
	elf->native &= header.e_machine == EM_X86_64 &&
		       gelf_getclass(file) == ELFCLASS64 &&
		       header.e_type != ET_CORE;
	size = dwelf_elf_gnu_build_id(file, (const void **)&id);
	for (ssize_t i = 0;
	     i < size && 2 * i + 2 < (ssize_t)sizeof(elf->build_id); i++)
		sprintf(elf->build_id + 2 * i, "%02x", id[i]);
	return true;
}

bool enx_program_inspect(const char *path, struct enx_elf *elf)
{
	int fd = open_regular(path);
	Elf *file;
	bool found;

	*elf = (struct enx_elf){ 0 };
	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	file = elf_begin(fd, ELF_C_READ, NULL);
	found = file && read_elf(file, elf);
	elf_end(file);
	close(fd);
	return found;
}

/* NULL unless it is a script. */
static char *find_interpreter(const char *path)
{
	char line[FIRST_LINE] = "", *rest, *word;
	int fd = open_regular(path);
	bool script = read(fd, line, sizeof(line) - 1) > 2 &&
		      g_str_has_prefix(line, "#!");

	close(fd);
	line[strcspn(line, "\n")] = '\0';
	word = script ? strtok_r(line + 2, " \t", &rest) : NULL;
	if (!word || !g_str_has_suffix(word, "/env"))
		return g_strdup(word);
	for (char *next; (next = strtok_r(NULL, " \t", &rest));)
		if (*next != '-' && !strchr(next, '='))
			return g_find_program_in_path(next) ?: g_strdup(word);
	return g_strdup(word);
}

char *enx_program_resolve(const char *path)
{
	char *program = g_strdup(path), *next;

	for (int i = 0;
	     i < MAX_INTERPRETERS && (next = find_interpreter(program)); i++) {
		g_free(program);
		program = next;
	}
	return program;
}

static bool gains_privilege(const char *path)
{
	struct stat st;

	return (!stat(path, &st) && st.st_mode & (S_ISUID | S_ISGID)) ||
	       getxattr(path, "security.capability", NULL, 0) > 0;
}

const char *enx_program_obstacle(const char *path)
{
	g_autofree char *program = enx_program_resolve(path);
	struct enx_elf elf;

	if (gains_privilege(program))
		return "it is setuid or setgid, or has file capabilities, so the loader would drop the library; use a copy without them";
	if (access(program, R_OK))
		return "it or its interpreter cannot be read; check the path, the mode and the line endings";
	if (!enx_program_inspect(program, &elf))
		return "it is neither an ELF program nor a script; give a script a #! line";
	if (!elf.native)
		return "it is not an x86-64 program; use a 64-bit build";
	if (!*elf.interpreter)
		return "it is static, so nothing can be preloaded; use a dynamically linked build";
	if (strstr(elf.interpreter, "ld-musl"))
		return "it is linked to musl; use a build for glibc";
	if (!g_str_has_suffix(elf.interpreter, "/ld-linux-x86-64.so.2"))
		return "its loader is not glibc's; use a build for glibc";
	return NULL;
}
