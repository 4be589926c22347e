// SPDX-License-Identifier: MIT
#include "wrappers.h"

#include <enx/settings.h>

#include "own-report.h"

static struct enx_client library ENX_FIXED;

static bool enrol(const struct enx_client *client,
		  struct enx_abilities *abilities)
{
	enx_own_report_start();
	library = *client;
	*abilities = (struct enx_abilities){
		.kind = ENX_BACKEND_WRAPPERS,
		.reports_by_check = true,
		.offered = ENX_CHECKS_DEFAULT,
		.relaxed = ENX_RELAXED(NO_MODULE),
	};
	return true;
}

/* The relaxation no-module stands for all that these four leave undone. */
static bool seal(const void *start, size_t size)
{
	(void)start, (void)size;
	return true;
}

static bool set_policy(const struct enx_rules *rules)
{
	(void)rules;
	return true;
}

static bool authorise(struct enx_authorisation *plan)
{
	(void)plan;
	return false;
}

static bool commit(struct enx_commit state)
{
	(void)state;
	return true;
}

static void update(void)
{
	library.update(true);
}

static bool report(const struct enx_violation *violation)
{
	enx_own_report_walk(violation, library.describe);
	return false;
}

const struct enx_backend enx_backend_wrappers = {
	.enrol = enrol,
	.seal = seal,
	.set_policy = set_policy,
	.authorise = authorise,
	.report = report,
	.update = update,
	.commit = commit,
};
