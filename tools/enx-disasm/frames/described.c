// SPDX-License-Identifier: MIT
#include "described.h"

#include "tools/enx-disasm/x86/cfi.h"
#include "tools/enx-disasm/elf/ehframe.h"
#include "tools/enx-disasm/program/events.h"
#include "inputs.h"
#include "tools/enx-disasm/program/record.h"
#include "repair.h"
#include "resume.h"
#include "split-stack.h"
#include "tools/enx-disasm/x86/decode.h"

/* The return address, and the two words that a PLT pushes. */
#define BINDER_FRAME 24
/* libdw runs an FDE from its start for each row; this many bytes are a step. */
#define CFI_BYTES_PER_STEP 32

/*
 * Linkers describe a whole PLT at once, or not at all. Inference does better.
 */
static bool is_plt(const struct enx_image *image, const struct enx_fde *fde)
{
	struct enx_insn first;

	if (enx_insn_stub(image, fde->start))
		return true;
	return enx_insn_decode(image, fde->start, &first) &&
	       first.op == ENX_OP_PUSH && enx_operand_is_static(&first.dst) &&
	       first.dst.value == image->plt_got + 8;
}

static void claim(struct enx_program *program, struct enx_fde *fde)
{
	if (is_plt(&program->image, fde)) {
		enx_program_mark(program, fde->start, ENX_BYTE_TAKEN);
		fde->end = fde->start;
		return;
	}
	/* A signal trampoline's begins a byte early, as unwinders subtract. */
	if (fde->end - fde->start <= 16 && fde->start % 2 &&
	    enx_insn_sigreturn(&program->image, fde->start + 1))
		fde->start++;
	for (uint64_t at = fde->start; at < fde->end; at++)
		enx_program_mark(program, at,
				 ENX_BYTE_OWNED | ENX_BYTE_DESCRIBED);
}

static void read_rules(struct enx_program *program, Dwarf_CFI *cfi,
		       const struct enx_fde *fde, struct enx_body *body)
{
	uint32_t id = 0;
	uint64_t end = 0;

	vec_for_each(node, &body->nodes) {
		struct enx_rule rule;

		if (node->insn.address >= end) {
			if (enx_program_spend(
				    program,
				    1 + fde->size / CFI_BYTES_PER_STEP) &&
			    enx_cfi_rule(cfi, node->insn.address, &rule,
					 &end)) {
				id = enx_rule_intern(&program->rules, rule);
			} else {
				id = enx_rule_unknown(&program->rules);
				end = UINT64_MAX;
			}
		}
		node->rule = id;
	}
}

static bool is_binder(const struct enx_program *program,
		      const struct enx_body *body)
{
	const struct enx_rule *first =
		enx_program_rule(program, body->nodes.items[0].rule);

	if (program->image.needs_libraries || first->cfa_base != ENX_RSP ||
	    first->cfa_offset != BINDER_FRAME)
		return false;
	vec_for_each(node, &body->nodes)
		if (enx_insn_jumps_indirectly(&node->insn))
			return true;
	return false;
}

static void link_landing_pads(struct enx_program *program,
			      const struct enx_fde *fde,
			      const struct enx_body *body, uint32_t function)
{
	enx_addresses pads = { 0 };

	enx_program_spend(program,
			  enx_ehframe_pads(&program->image, fde, &pads));
	vec_for_each(pad, &pads) {
		vec_push(&program->mentions, { *pad, 0, ENX_MENTION_LANDING });
		if (*pad < body->described.start || *pad >= body->described.end)
			vec_push(&program->links,
				 { function, { *pad, ENX_TARGET_ADDRESS }, 0 });
	}
	enx_events_note_pads(program, body, function, &pads);
	free(pads.items);
}

/* False if the function is left for later, as it needs repair. */
static bool analyse(struct enx_program *program, Dwarf_CFI *cfi,
		    const struct enx_fde *fde, struct enx_body *body,
		    bool repair)
{
	uint32_t function;

	enx_body_reset(body, fde->start,
		       (struct enx_range){ fde->start, fde->end });
	enx_body_sweep(body, program);
	if (!body->nodes.count)
		return true;
	read_rules(program, cfi, fde, body);
	enx_split_stack_mend(program, body);
	if (!repair) {
		vec_for_each(node, &body->nodes)
			enx_program_note(program, &node->insn);
		if (enx_repair_is_due(program, body))
			return false;
	}
	enx_inputs_find(body, program);
	if (repair)
		enx_repair(program, body);
	enx_resume_find_thunks(program, body);
	function =
		enx_record(program, body,
			   is_binder(program, body) ? ENX_FUNCTION_BINDER : 0);
	link_landing_pads(program, fde, body, function);
	return true;
}

void enx_described_find(struct enx_program *program)
{
	Dwarf_CFI *cfi = dwarf_getcfi_elf(program->image.elf);
	enx_fdes fdes = { 0 }, suspects = { 0 };
	struct enx_body body = { 0 };

	if (!cfi)
		return;
	enx_ehframe_list(&program->image, &fdes);
	vec_for_each(fde, &fdes)
		claim(program, fde);
	vec_for_each(fde, &fdes)
		if (!analyse(program, cfi, fde, &body, false))
			vec_push(&suspects, *fde);
	/* By now, calls into the middle of a function have all been seen. */
	vec_for_each(fde, &suspects)
		analyse(program, cfi, fde, &body, true);
	vec_for_each(fde, &fdes)
		if (fde->start != fde->end)
			enx_program_mark(program, fde->start, ENX_BYTE_START);
	enx_body_free(&body);
	free(suspects.items);
	free(fdes.items);
	dwarf_cfi_end(cfi);
}
