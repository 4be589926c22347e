// SPDX-License-Identifier: MIT
/*
 * Measures inference against the compiler: analyses a file with and without
 * its unwind data, and compares the two rules for each call and instruction.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tools/enx-disasm/analyse.h"
#include "tools/enx-disasm/elf/image.h"
#include "tools/enx-disasm/x86/insn.h"
#include "sample.h"
#include "tools/enx-disasm/x86/decode.h"

enum outcome {
	SAME,
	OTHER_BASE,
	MISSING,
	WRONG,
	OUTCOMES
};

static const char *const words[OUTCOMES] = { "same", "other_base", "missing",
					     "wrong" };

static void hide_unwind_data(struct sample *sample)
{
	static const char name[] = ".eh_frame";
	const Elf64_Ehdr *header = (void *)sample->data;
	Elf64_Phdr *phdrs = (void *)(sample->data + header->e_phoff);
	const Elf64_Shdr *names =
		(Elf64_Shdr *)(sample->data + header->e_shoff) +
		header->e_shstrndx;
	uint8_t *found;

	for (int i = 0; i < header->e_phnum; i++)
		if (phdrs[i].p_type == PT_GNU_EH_FRAME)
			phdrs[i].p_type = PT_NULL;
	while ((found = memmem(sample->data + names->sh_offset, names->sh_size,
			       name, strlen(name))))
		*found = '_';
}

static enum outcome compare(const struct enx_rule *truth,
			    const struct enx_rule *rule)
{
	if (!rule || rule->flags & ENX_RULE_UNKNOWN)
		return MISSING;
	if (rule->cfa_base != truth->cfa_base ||
	    !(rule->flags & ENX_RULE_PLAIN))
		return OTHER_BASE;
	if (rule->cfa_offset != truth->cfa_offset ||
	    (rule->rbp_offset && truth->rbp_offset &&
	     rule->rbp_offset != truth->rbp_offset))
		return WRONG;
	return SAME;
}

static void count(uint64_t *counts, const char *what, uint64_t address,
		  const struct enx_rule *truth, const struct enx_rule *rule)
{
	enum outcome outcome = compare(truth, rule);

	if (truth->flags != ENX_RULE_PLAIN)
		return;
	counts[outcome]++;
	if (outcome >= MISSING)
		fprintf(stderr, "%s 0x%" PRIx64 " %s\n", what, address,
			words[outcome]);
}

static void print(const char *what, const uint64_t *counts)
{
	for (int i = 0; i < OUTCOMES; i++)
		printf("%s_%s=%" PRIu64 " ", what, words[i], counts[i]);
}

int main(int argc, char **argv)
{
	uint64_t sites[OUTCOMES] = { 0 }, instructions[OUTCOMES] = { 0 };
	struct sample truth, blind;
	struct enx_image image;
	struct enx_insn insn;

	if (argc != 2)
		errx(2, "usage: blind FILE");
	sample_read(&truth, argv[1]);
	sample_read(&blind, argv[1]);
	hide_unwind_data(&blind);
	if (sample_analyse(&truth) || sample_analyse(&blind) ||
	    enx_image_open(&image, truth.data, truth.size))
		errx(1, "the analysis failed");

	for (uint64_t at = image.code_start; at < image.code_end;
	     at += insn.length) {
		const struct enx_rule *rule = sample_rule(&truth, at);
		const struct enx_site *site;

		if (!rule || !enx_insn_decode(&image, at, &insn)) {
			insn.length = 1;
			continue;
		}
		if (insn.op != ENX_OP_NOP && insn.op != ENX_OP_TRAP)
			count(instructions, "instruction", at, rule,
			      sample_rule(&blind, at));
		site = sample_site(&blind, enx_insn_end(&insn));
		if (enx_insn_waits(&insn))
			count(sites, "site", at, rule,
			      site ? &blind.map.rules[site->rule] : NULL);
	}
	print("sites", sites);
	print("instructions", instructions);
	putchar('\n');
	enx_image_close(&image);
	sample_free(&blind);
	sample_free(&truth);
	return 0;
}
