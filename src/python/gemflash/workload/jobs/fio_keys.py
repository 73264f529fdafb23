"""What each of fio's keys is to a simulated drive."""

import re

ALIASES = {
    "readwrite": "rw",
    "blocksize": "bs",
    "blocksize_range": "bsrange",
    "ba": "blockalign",
    "filesize": "size",
    "fileoffset": "offset",
    "io_limit": "io_size",
    "timeout": "runtime",
    "wait_for_previous": "stonewall",
    "fdatasync": "fsync",
    "fsync_on_close": "end_fsync",
}
SIZES = {
    *("bs", "bssplit", "bsrange", "blockalign", "size", "io_size"),
    *("offset", "offset_increment", "rate", "rate_iops"),
}
TIMES = {"runtime", "ramp_time", "startdelay"}
# With these engines fio waits for each request, whatever the depth.
BLOCKING_ENGINES = {"sync", "psync", "vsync", "pvsync", "pvsync2", "mmap"}
# These do no block I/O.
OTHER_ENGINES = re.compile(
    "cpuio|net|netsplice|rdma|http|exec|falloc|ftruncate|(file|dir)"
    "(create|stat|delete)"
)
# These would change the I/O, but not at the values given here.
HARMLESS = {
    "nrfiles": ("1",),
    "verify": ("0", "none"),
    "zonemode": ("none",),
    "rw_sequencer": ("sequential",),
    **dict.fromkeys(
        (
            *("thinktime", "verify_backlog", "trim_percentage", "exitall"),
            *("bs_unaligned", "bs_is_seq_rand", "zoneskip", "flow"),
            *("latency_target", "verify_only", "create_only"),
        ),
        ("0",),
    ),
}
# These concern the host, the data's contents or fio's reports.
HOST_ONLY = re.compile(
    r"""
    ioengine | direct | buffered | filename | directory | description | thread
    | group_reporting | new_group | stats | unified_rw_reporting | unit_base
    | significant_figures | per_job_logs | write_\w+_log | write_iolog
    | log_\w+ | \w+_percentiles | percentile_list | disable_\w+ | disk_util
    | gtod_\w+ | clocksource | bwavgtime | iopsavgtime | eta\w*
    | cpus_allowed\w* | cpumask | numa_\w+ | nice | prio | prioclass | uid
    | gid | cgroup\w* | mem | iomem\w* | mem_align | hugepage-size | lockmem
    | randrepeat | allrandrepeat | random_generator | softrandommap
    | refill_buffers | scramble_buffers | zero_buffers | buffer_\w+
    | dedupe_\w+ | invalidate | fadvise_hint | fallocate | lockfile
    | create_(serialize|fsync|on_open) | allow_\w+ | unlink\w* | overwrite
    | fill_device | fill_fs | filename_format | unique_filename
    | file_service_type | openfiles | exec_(pre|post)run | ioscheduler
    | continue_on_error | ignore_error | error_dump | exitall_on_error
    | iodepth_batch\w* | io_submit_mode | userspace_reap | hipri\w*
    | fixedbufs | registerfiles | sqthread_poll\w* | nonvectored | force_async
    | nowait | cmd_type | do_verify | verify_(fatal|dump|pattern|state_\w+)
    | replay_redirect | read_iolog_chunked | max_latency
    """,
    re.VERBOSE,
)
