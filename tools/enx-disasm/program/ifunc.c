// SPDX-License-Identifier: MIT
#include "ifunc.h"

#include "tools/enx-disasm/x86/decode.h"

/* Resolvers are short and have no loops, so each path is followed in turn. */
#define MAX_STEPS 4096

struct path {
	uint64_t at;
	uint16_t named; /* the registers that hold one of the candidates */
};

static void add_candidate(enx_addresses *candidates, uint64_t address)
{
	vec_for_each(known, candidates)
		if (*known == address)
			return;
	vec_push(candidates, address);
}

static uint16_t step(const struct enx_image *image, const struct enx_insn *insn,
		     uint16_t named, enx_addresses *candidates)
{
	uint64_t taken = enx_insn_taken(image, insn);
	uint16_t others = named & ~insn->writes;
	bool copies = enx_operand_is_register(&insn->src) &&
		      named & ENX_BIT(insn->src.reg);

	if (insn->dst.kind != ENX_OPERAND_REGISTER || insn->op == ENX_OP_PUSH)
		return others;
	if (taken && enx_image_in_text(image, taken)) {
		add_candidate(candidates, taken);
		return named | ENX_BIT(insn->dst.reg);
	}
	if (copies && insn->op == ENX_OP_MOV)
		return named | ENX_BIT(insn->dst.reg);
	return copies && insn->op == ENX_OP_CMOV ? named : others;
}

bool enx_ifunc_candidates(struct enx_program *program, uint64_t resolver,
			  enx_addresses *candidates)
{
	VEC(struct path) pending = { 0 };
	struct enx_insn insn;
	bool known = true;

	candidates->count = 0;
	vec_push(&pending, { resolver, 0 });
	for (int steps = 0; known && pending.count; steps++) {
		struct path path = vec_pop(&pending);

		known = steps < MAX_STEPS && enx_program_spend(program, 1) &&
			enx_insn_decode(&program->image, path.at, &insn) &&
			!enx_insn_jumps_indirectly(&insn) &&
			(insn.op != ENX_OP_RET ||
			 path.named & ENX_BIT(ENX_RAX));
		if (!known)
			break;
		path.named =
			step(&program->image, &insn, path.named, candidates);
		if (enx_insn_jumps(&insn))
			vec_push(&pending, { insn.dst.value, path.named });
		if (enx_insn_falls(&insn))
			vec_push(&pending, { enx_insn_end(&insn), path.named });
	}
	free(pending.items);
	return known;
}
