// SPDX-License-Identifier: GPL-2.0
/*
 * Decide whether a guest's time stamps can be carried into a host recording.
 *
 * They travel through the hardware counter, by way of the one TIME_CONV record
 * in each file. That record holds for a whole recording only in the local
 * clock. A POSIX clock is slewed and stepped, and leaves the recorded line by
 * up to 500 us a second, while a hardware trace needs about 1 us.
 */
#include <errno.h>

#include "clock/guest.h"
#include "clockid.h"
#include "data.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "session.h"

static bool has_time_conv(struct perf_session *session)
{
	return session->time_conv.header.type == PERF_RECORD_TIME_CONV;
}

static int check_time_conv(struct perf_session *session)
{
	const char *path = session->data->path;
	struct evsel *evsel;

	if (!has_time_conv(session))
		return 0;

	if (!session->time_conv.time_mult) {
		pr_err("Cannot convert guest time: the TIME_CONV record of %s is damaged.\n", path);
		return -EINVAL;
	}

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (attr->use_clockid && attr->clockid >= 0) {
			pr_err("Cannot convert guest time: %s uses the %s clock, which has no fixed relation to the hardware counter.\n"
			       "Record it with '-k local'.\n", path, clockid_name(attr->clockid));
			return -EINVAL;
		}
	}
	return 0;
}

/**
 * guest_time__check - refuse recordings whose times cannot be related.
 * @host: the host's session, read past its TIME_CONV record.
 * @guest: the same for the guest.
 * @scaled: the user gave a time scale, which may turn nanoseconds into cycles.
 *
 * Return: 0, or -EINVAL after printing the reason.
 */
int guest_time__check(struct perf_session *host, struct perf_session *guest, bool scaled)
{
	if (check_time_conv(guest) || check_time_conv(host))
		return -EINVAL;

	if (has_time_conv(host) != has_time_conv(guest) && !scaled) {
		pr_err("Cannot convert guest time: %s has no TIME_CONV record, so nanoseconds would be taken for cycles.\n"
		       "Record it with '-k local' and a stable counter (on x86, boot the guest with no-kvmclock), or give a time scale.\n",
		       (has_time_conv(host) ? guest : host)->data->path);
		return -EINVAL;
	}
	return 0;
}
