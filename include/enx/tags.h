/* SPDX-License-Identifier: MIT */
/*
 * The two kinds of tag in a map, and when a pointer with one tag may lead to a
 * function with another. docs/checks.md gives the reasons.
 */
#ifndef ENX_TAGS_H
#define ENX_TAGS_H

#include <enx/map.h>

/* A slot tag has a bit for each place in a vtable. Later places share one. */
#define ENX_LAST_SLOT 62
/* For a pointer that has not been read from a vtable. */
#define ENX_NO_SLOT (1ULL << 63)

static inline uint64_t enx_slot_tag(uint64_t slot)
{
	return 1ULL << (slot < ENX_LAST_SLOT ? slot : ENX_LAST_SLOT);
}

/*
 * A type tag describes the arguments in general registers. Its low bits are one
 * more than their count, and then each has a class.
 */
#define ENX_TYPE_ARGUMENTS 6
#define ENX_TYPE_COUNT_BITS 4
#define ENX_TYPE_CLASS_BITS 10

enum enx_class {
	ENX_CLASS_WORD, /* void *, or an integer that can hold a pointer */
	ENX_CLASS_INTEGER, /* a smaller one */
	ENX_CLASS_POINTER, /* to anything but a structure */
	ENX_CLASS_OPAQUE, /* to a union, or a structure that is not defined */
	ENX_CLASS_STRUCTURE, /* and up: to one with a certain first member */
	ENX_CLASSES = 1 << ENX_TYPE_CLASS_BITS
};

static inline int enx_type_count(uint64_t tag)
{
	int count = (int)(tag & ((1 << ENX_TYPE_COUNT_BITS) - 1)) - 1;

	return count < ENX_TYPE_ARGUMENTS ? count : ENX_TYPE_ARGUMENTS;
}

static inline int enx_type_shift(int argument)
{
	return ENX_TYPE_COUNT_BITS + argument * ENX_TYPE_CLASS_BITS;
}

static inline uint32_t enx_type_class(uint64_t tag, int argument)
{
	return tag >> enx_type_shift(argument) & (ENX_CLASSES - 1);
}

/* With at least `count` arguments, of which the new ones admit anything. */
static inline uint64_t enx_type_widen(uint64_t tag, int count)
{
	return count > enx_type_count(tag) ? tag + count - enx_type_count(tag) :
					     tag;
}

/* A pointer's tag that admits all that either does. Neither is 0. */
static inline uint64_t enx_type_join(uint64_t one, uint64_t other)
{
	if (enx_type_count(other) > enx_type_count(one))
		return enx_type_join(other, one);
	for (int i = 0; i < enx_type_count(other); i++)
		if (enx_type_class(one, i) != enx_type_class(other, i))
			one &= ~((ENX_CLASSES - 1ULL) << enx_type_shift(i));
	return one;
}

static inline bool enx_classes_agree(uint32_t one, uint32_t other)
{
	uint32_t low = one < other ? one : other;

	return one == other || low == ENX_CLASS_WORD || low == ENX_CLASS_OPAQUE;
}

static inline bool enx_tag_admits(enum enx_tag_kind kind, uint64_t pointer,
				  uint64_t function)
{
	if (!pointer || !function || pointer == function)
		return true;
	if (kind == ENX_TAG_SLOT)
		return pointer & function;
	if (enx_type_count(function) > enx_type_count(pointer))
		return false;
	for (int i = 0; i < enx_type_count(function); i++)
		if (!enx_classes_agree(enx_type_class(pointer, i),
				       enx_type_class(function, i)))
			return false;
	return true;
}

#endif
