// SPDX-License-Identifier: GPL-2.0-only
#include "request.h"

#include <linux/mm.h>

#include "kmod/memory/trusted-code.h"
#include "kmod/report/describe.h"
#include "kmod/checks/flow.h"
#include "kmod/checks/nonce.h"
#include "policy.h"
#include "kmod/checks/mtd.h"
#include "kmod/state/exemptions.h"
#include "kmod/state/objects.h"
#include "kmod/state/programs.h"
#include "kmod/state/unprotected.h"
#include "kmod/memory/seals.h"
#include "kmod/call/self-test.h"
#include "kmod/report/violation.h"

static long refuse(u64 operation)
{
	return operation >= ENX_OP_ENROL && operation <= ENX_OP_LAST ?
		       -EPERM :
		       -EOPNOTSUPP;
}

static int read_enrolment(struct enx_enrolment *setup, u64 address, u64 size)
{
	if (!enx_self_test_has_passed())
		return -ENOSYS;
	if (is_global_init(current))
		return -EPERM;
	if (!thread_group_empty(current))
		return -EBUSY;
	if (size != sizeof(*setup))
		return -EPROTO;
	if (!enx_user_read(setup, address, size))
		return -EFAULT;
	if (setup->version != ENX_ABI_VERSION)
		return -EPROTO;
	if (setup->flags & ~ENX_ENROL_JIT ||
	    (setup->checks | setup->audit) & ~ENX_CHECKS_ALL ||
	    !setup->entry_sp || setup->entry_sp >= TASK_SIZE_MAX ||
	    setup->echo_sp >= TASK_SIZE_MAX)
		return -EINVAL;
	return 0;
}

static int describe_process(struct enx_process *process)
{
	int error;

	process->image.filter = READ_ONCE(current->seccomp.filter);
	process->image.filter_mode = current->seccomp.mode;
	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	error = enx_code_enrol(process);
	mmap_read_unlock(current->mm);
	return error ?: enx_describe_image(&process->image);
}

static void join_unit(struct enx_process *process)
{
	enx_unit_put(process->unit);
	process->unit = enx_unit_join(process->image.unit, process->image.exe);
}

static int enrol(u64 address, u64 size)
{
	struct enx_enrolment setup;
	struct enx_thread *thread;
	int error = read_enrolment(&setup, address, size);

	if (error)
		return error;
	thread = enx_thread_first();
	if (!thread)
		return -ENOMEM;
	thread->process->image.setup = setup;
	thread->root = setup.entry_sp;
	thread->updating = true;
	error = describe_process(thread->process);
	if (error) {
		enx_thread_free(thread);
		return error;
	}
	join_unit(thread->process);
	enx_unprotected_settle(true);
	enx_thread_publish(thread);
	return 0;
}

void enx_request_from_outside(struct pt_regs *regs)
{
	long result = regs->si == ENX_OP_ENROL ? enrol(regs->dx, regs->r10) :
						 refuse(regs->si);

	if (result == -EAGAIN)
		enx_call_replay(regs);
	else
		enx_call_answer(regs, result);
}

static bool has_sound_stacks(const struct enx_extension *extension)
{
	u64 size = extension->stack_size;

	return extension->stack_count - 1 < ENX_MAX_GATE_STACKS &&
	       IS_ALIGNED(extension->stacks | size, 16) &&
	       size >= ENX_MIN_GATE_STACK && size < TASK_SIZE_MAX &&
	       extension->stacks < TASK_SIZE_MAX &&
	       extension->stack_count * size <=
		       TASK_SIZE_MAX - extension->stacks;
}

/* The image may change here, as the process has no other thread to read it. */
static int extend(struct enx_process *process, u64 address, u64 size)
{
	struct enx_extension extension;

	if (enx_process_is_extended(process))
		return -EEXIST;
	if (rcu_access_pointer(process->pins) ||
	    refcount_read(&process->threads) > 1)
		return -EBUSY;
	if (size != sizeof(extension))
		return -EPROTO;
	if (!enx_user_read(&extension, address, size))
		return -EFAULT;
	if (extension.flags & ~ENX_EXTEND_FLAGS ||
	    !has_sound_stacks(&extension) ||
	    !enx_range_holds(process->image.hot[ENX_LIBRARY],
			     extension.retry) ||
	    extension.sandbox_flag >= TASK_SIZE_MAX)
		return -EINVAL;
	process->image.extension = extension;
	return 0;
}

static int commit(struct enx_thread *thread, u32 objects, u32 mapless,
		  bool incomplete)
{
	struct enx_facts *facts = &thread->process->facts;

	thread->updating = false;
	enx_flow_restart(thread);
	WRITE_ONCE(facts->objects, objects);
	WRITE_ONCE(facts->mapless, mapless);
	WRITE_ONCE(facts->unlisted,
		   incomplete ? READ_ONCE(facts->unlisted) ?: 1 : 0);
	WRITE_ONCE(facts->walked_mapless, false);
	WRITE_ONCE(facts->lifted, false);
	return 0;
}

enum enx_outcome enx_request_serve(struct enx_call *call)
{
	struct enx_thread *thread = call->thread;
	struct pt_regs *regs = call->regs;
	long result = refuse(regs->si);

	switch (regs->si) {
	case ENX_OP_ENROL:
		result = -EEXIST;
		break;
	case ENX_OP_AUTHORISE:
		if (regs->ip == call->setup->authorise_site)
			return enx_nonce_authorise(call);
		break;
	case ENX_OP_UPDATE:
		if (regs->ip == call->setup->update_site) {
			thread->updating = true;
			result = 0;
		}
		break;
	case ENX_OP_SEAL:
		if (thread->updating)
			result = enx_seals_add(call->process, regs->dx,
					       regs->r10);
		break;
	case ENX_OP_POLICY:
		if (thread->updating)
			result = enx_policy_set(call->process, regs->dx,
						regs->r10, regs->r8);
		if (result == -EAGAIN)
			return enx_call_replay(regs);
		break;
	case ENX_OP_PROGRAMS:
		if (thread->updating)
			result =
				enx_programs_set(&call->process->programs,
						 regs->dx, regs->r10, regs->r8);
		break;
	case ENX_OP_PICK:
		if (thread->updating)
			result = enx_mtd_pick(call->process, regs->dx);
		break;
	case ENX_OP_EXTEND:
		if (thread->updating)
			result = extend(call->process, regs->dx, regs->r10);
		break;
	case ENX_OP_OBJECT:
		if (thread->updating)
			result = enx_objects_add(call->process, regs->dx,
						 regs->r10);
		break;
	case ENX_OP_EXEMPT:
		if (thread->updating)
			result = enx_exemptions_read(call->process, regs->dx,
						     regs->r10, regs->r8);
		break;
	case ENX_OP_COMMIT:
		if (thread->updating)
			result = commit(thread, regs->dx, regs->r10, regs->r8);
		break;
	case ENX_OP_REPORT:
		if (regs->ip == call->setup->raw_site)
			return enx_violation_of_walk(call, regs->r8, regs->dx, regs->r10) ?:
				       enx_call_answer(regs,
						       enx_process_is_switched(
							       call->process));
		break;
	}
	return enx_call_answer(regs, result);
}
