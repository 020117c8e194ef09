/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MULTI_TIMELINE_CMD_H
#define __PERF_MULTI_TIMELINE_CMD_H

int cmd_data_timeline(int argc, const char **argv);

#endif /* __PERF_MULTI_TIMELINE_CMD_H */
