// SPDX-License-Identifier: MIT
#include "finding.h"

#include <enx/exemptions.h>
#include <enx/report.h>

#include "core/profile/value.h"
#include "core/walk/walk.h"
#include "libenx/base/sys.h"
#include "libenx/glibc/loaded.h"
#include "site.h"

/* The most that a frame takes: a name of escapes, an offset and ",...". */
#define FRAME_TEXT 72
/* Bytes of a build ID: for the site's objects, and for those further down. */
#define WHOLE_ID 20
#define SHORT_ID 4
#define MAX_BUILDS 5

struct listing {
	struct enx_walk walk;
	struct enx_text *text;
	const char *separator; /* NULL once the text is full */
	uint64_t built[MAX_BUILDS]; /* the start of each object so far */
	uint32_t build_count;
};

static void add_name(struct enx_text *text, const struct enx_object *object)
{
	size_t size = text->size;

	if (enx_text_room(text) > sizeof(object->name) + 4)
		text->size = text->length + sizeof(object->name) + 4;
	enx_text_escape(text, object->name, " ,=");
	text->size = size;
}

/* Never an absolute address: the log would give the layout away. */
void enx_finding_add_frame(struct enx_text *text, uint64_t ip)
{
	struct enx_object scratch;
	const struct enx_object *object = enx_site_object(ip, &scratch);

	if (object)
		add_name(text, object);
	enx_text_add(text, object ? "+0x" : "[unknown]+0x");
	enx_text_number(text, object ? ip - object->bias : ip % ENX_PAGE, 16);
}

static void list_frame(struct enx_walk *walk, uint64_t ip)
{
	struct listing *listing = (struct listing *)walk;

	if (!listing->separator)
		return;
	enx_text_add(listing->text, listing->separator);
	if (enx_text_room(listing->text) < FRAME_TEXT) {
		enx_text_add(listing->text, "...");
		listing->separator = NULL;
	} else {
		enx_finding_add_frame(listing->text, ip);
		listing->separator = ",";
	}
}

static void add_build(struct listing *listing, uint64_t ip, uint32_t bytes)
{
	struct enx_object scratch;
	const struct enx_object *object = enx_site_object(ip, &scratch);
	const Elf64_Nhdr *note = object ? enx_loaded_build_id(object) : NULL;
	const uint8_t *id;

	if (!note)
		return;
	for (uint32_t i = 0; i < listing->build_count; i++)
		if (listing->built[i] == object->start)
			return;
	enx_text_add(listing->text, listing->build_count ? "," : " builds=");
	listing->built[listing->build_count++] = object->start;
	add_name(listing->text, object);
	enx_text_add(listing->text, ":");
	id = (const uint8_t *)(note + 1) + note->n_namesz;
	for (uint32_t i = 0; i < bytes && i < note->n_descsz; i++)
		enx_text_hex(listing->text, id[i], 2);
}

static void list_build(struct enx_walk *walk, uint64_t ip)
{
	struct listing *listing = (struct listing *)walk;

	if (listing->build_count < MAX_BUILDS &&
	    enx_text_room(listing->text) > ENX_REPORT_SIZE / 2)
		add_build(listing, ip, SHORT_ID);
}

/* A command's arguments may be secret, so only its first word is shown. */
static __attribute__((noinline)) void add_value(struct enx_text *text,
						const struct enx_walk *failed)
{
	char buffer[ENX_VALUE_TEXT_SIZE];
	const char *value = enx_value_text(failed->value_kind, failed->value,
					   failed->value_size, buffer);
	size_t size = text->size;

	enx_text_add(text, " kind=");
	enx_text_add(text, enx_value_word(failed->value_kind));
	enx_text_add(text, " value=");
	text->size -= enx_text_room(text) / 2;
	for (; *value &&
	       (*value > ' ' || failed->value_kind != ENX_VALUE_COMMAND);
	     value++)
		enx_text_escape(text, (const char[]){ *value, '\0' }, " ,=");
	text->size = size;
}

static void add_detail(struct enx_text *text, const struct enx_walk *failed)
{
	size_t size = text->size;

	if (failed->fault == ENX_FAULT_UNLEARNED_VALUE) {
		add_value(text, failed);
	} else if (failed->fault == ENX_FAULT_WRONG_ARGUMENT ||
		   failed->fault == ENX_FAULT_CHANGED_VALUE) {
		enx_text_add(text, " argument=");
		enx_text_number(text, failed->argument, 10);
	} else if (failed->fault == ENX_FAULT_UNLISTED_PROGRAM) {
		enx_text_add(text, " program=");
		text->size -= enx_text_room(text) / 2;
		enx_text_escape(text, failed->program, " ,=");
		text->size = size;
	} else if (failed->fault >= ENX_FAULT_RELAXED) {
		enx_text_add(text, " relaxation=");
		enx_text_add(text, enx_relaxation_word(
					   __builtin_ctz(failed->relaxed)));
	}
}

void enx_finding_add_site(struct enx_text *text, const struct enx_walk *failed)
{
	enx_text_add(text, " frame=");
	enx_finding_add_frame(text, failed->last_ip);
	if (failed->below_ip) {
		enx_text_add(text, " callee=");
		enx_finding_add_frame(text, failed->below_ip);
	}
}

/* NULL if the cure is to exempt the site. */
static const char *setting_for(const struct enx_walk *failed)
{
	if (failed->likeness)
		return failed->likeness == ENX_LIKE_SWITCH ? ENX_CURE_SWITCH :
							     ENX_CURE_JIT;
	if (failed->fault == ENX_FAULT_UNLISTED_PROGRAM ||
	    failed->fault == ENX_FAULT_UNLEARNED ||
	    failed->fault == ENX_FAULT_UNLEARNED_VALUE)
		return ENX_CURE_LEARN;
	return failed->fault >= ENX_FAULT_RELAXED ? ENX_CURE_RELAXED : NULL;
}

static void add_cure(struct enx_text *text, const struct enx_walk *failed)
{
	uint64_t id = enx_site_id(failed, failed->fault);
	const char *cure = setting_for(failed);

	enx_report_add_cure(text, id, failed->likeness,
			    cure || id ? cure : "ENX_AUDIT=");
	if (!cure && !id)
		enx_text_add(text,
			     enx_check_word(enx_fault_check(failed->fault)));
}

void enx_finding_describe(const struct enx_walk *failed, struct enx_text *text)
{
	struct listing listing = { .walk = *failed,
				   .text = text,
				   .separator = " frames=" };

	enx_text_add(text, "reason=");
	enx_text_add(text, enx_site_reason(failed->fault));
	add_detail(text, failed);
	enx_finding_add_site(text, failed);
	add_cure(text, failed);

	add_build(&listing, failed->last_ip, WHOLE_ID);
	add_build(&listing, failed->below_ip, WHOLE_ID);
	listing.walk.visit = list_build;
	enx_walk(&listing.walk);
	listing.walk.visit = list_frame;
	enx_walk(&listing.walk);
}
