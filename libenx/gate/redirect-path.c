// SPDX-License-Identifier: MIT
#include "redirect-path.h"

#include "libenx/backend/backend.h"
#include "libenx/backend/report-size.h"
#include "libenx/base/hints.h"
#include "libenx/objects/list.h"
#include "libenx/report/finding.h"
#include "libenx/report/relaxed.h"
#include "verdict.h"

/*
 * The text stays below the stack pointer until the module has read it, as the
 * stack is this thread's until then. A signal would void the nonce.
 */
static __attribute__((noinline)) void attach_report(struct enx_walk *walk,
						    struct enx_answer *answer)
{
	char buffer[ENX_REPORT_SIZE];
	struct enx_text text = enx_text_in(buffer, sizeof(buffer));

	enx_finding_describe(walk, &text);
	answer->report_size = enx_report_size(
		enx_backend_can(), text.length, walk->fault,
		enx_fault_is_in(enx_faults()->audited, walk->fault));
	__asm__ volatile("mov %1, %0"
			 : "=m"(answer->report)
			 : "r"(text.start)
			 : "memory");
}

uint64_t enx_gate_answer(uint64_t *regs, struct enx_answer *answer)
{
	struct enx_walk walk = {
		.space = enx_objects_space(),
		.regs = regs,
		.delivery_count = answer->delivery_count,
		.deliveries = answer->deliveries,
		.root = answer->root,
		.directory =
			enx_backend_can()->names_directories ?
				(const char *)&answer
					->deliveries[answer->delivery_count] :
				NULL,
		.sandboxed =
			enx_backend_can()->sees_filters ?
				answer->report_size & ENX_ANSWER_SANDBOXED :
				enx_is_sandboxed(),
		.rerouted = answer->report_size & ENX_ANSWER_REROUTED,
		.ignored = enx_faults()->ignored,
		.stack = { answer->sp - ENX_RED_ZONE, answer->stack_end },
	};
	int verdict;

	if (walk.stack.start < answer->stack_start)
		walk.stack.start = answer->stack_start;
	if (enx_backend_can()->sees_loads)
		walk.unlisted = answer->report_size & ENX_ANSWER_UNLISTED ?
					ENX_UNLISTED_SOME :
					ENX_UNLISTED_NONE;
	regs[ENX_RAX] = answer->number;
	regs[ENX_RIP] = answer->ip;
	regs[ENX_RSP] = answer->sp;
	enx_hints_see_call((int)answer->number, regs[ENX_RDI], regs[ENX_RSI],
			   regs[ENX_RDX]);
	verdict = enx_verdict(&walk, enx_check_args_of_call(answer->number));
	if (verdict == ENX_FAILED) {
		verdict = ENX_VERDICT_FAILED;
		attach_report(&walk, answer);
	} else if (walk.relaxed && enx_backend_can()->counts_relaxations) {
		verdict |= ENX_VERDICT_FAILED;
		answer->report = walk.relaxed;
		answer->report_size = ENX_REPORT_RELAXED;
	} else if (walk.relaxed) {
		enx_relaxed_count(walk.relaxed);
	}
	return (uint64_t)(answer->nonce | verdict) << 32 | answer->number;
}
