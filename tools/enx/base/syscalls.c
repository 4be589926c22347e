// SPDX-License-Identifier: MIT
#include "syscalls.h"
#include "core/calls/call-names.h"

#include <seccomp.h>
#include <string.h>

#include <enx/abi.h>

char *enx_syscalls_name(uint32_t number)
{
	return seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64, (int)number);
}

char *enx_syscalls_state(uint32_t state)
{
	g_autofree char *name = enx_syscalls_name(state);

	if (state == ENX_FLOW_HANDLER)
		return g_strdup("signal");
	return name && enx_call_number(name, strlen(name)) == (int)state ?
		       g_steal_pointer(&name) :
		       g_strdup_printf("%u", state);
}

static int compare(const void *left, const void *right)
{
	return g_strcmp0(*(char *const *)left, *(char *const *)right);
}

char **enx_syscalls_names(const struct enx_calls *calls)
{
	GPtrArray *names = g_ptr_array_new();

	for (uint32_t number = 0; number < ENX_MAP_CALLS; number++) {
		char *name = enx_calls_hold(calls, number) ?
				     enx_syscalls_name(number) :
				     NULL;

		if (name)
			g_ptr_array_add(names, name);
	}
	g_ptr_array_sort(names, compare);
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, false);
}

unsigned int enx_syscalls_put(json_object *record, const char *key,
			      const struct enx_calls *calls)
{
	g_auto(GStrv) names = enx_syscalls_names(calls);
	json_object *list = enx_put_list(record, key);

	for (char **name = names; *name; name++)
		enx_add_text(list, *name);
	return g_strv_length(names);
}
