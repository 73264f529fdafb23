"""What each of fio's keys is to a simulated drive."""

import re

ALIASES = {
    "readwrite": "rw",
    "blocksize": "bs",
    "blocksize_range": "bsrange",
    "ba": "blockalign",
    "fileoffset": "offset",
    "io_limit": "io_size",
    "timeout": "runtime",
    "wait_for_previous": "stonewall",
    "nr_files": "nrfiles",
    "plid_select": "fdp_pli_select",
    "ratemin": "rate_min",
    "ratecycle": "rate_cycle",
    "iodepth_batch": "iodepth_batch_submit",
    "iodepth_batch_complete": "iodepth_batch_complete_min",
}
SIZES = {
    *("bs", "bssplit", "bsrange", "blockalign", "size", "io_size", "filesize"),
    *("offset", "offset_increment", "rate", "rate_iops"),
    *("zonesize", "zonecapacity"),
}
COUNTS = {
    *("iodepth", "numjobs", "loops", "number_ios", "randseed", "nrfiles"),
    *("fsync", "fdatasync", "thinktime_blocks", "openfiles"),
    *("rwmixread", "rwmixwrite", "percentage_random"),
    *("iodepth_low", "iodepth_batch_complete_min"),
}
# Each with the unit of a plain number.
TIME_UNITS = {
    **dict.fromkeys(("runtime", "ramp_time", "startdelay"), "s"),
    "thinktime": "us",
}
TIMES = set(TIME_UNITS)
# These give reads, writes and trims a value each.
BY_DIRECTION = {"bs", "bssplit", "bsrange", "blockalign", "rate", "rate_iops"}
# With these engines fio waits for each request, whatever the depth.
BLOCKING_ENGINES = {
    *("sync", "psync", "vsync", "pvsync", "pvsync2", "mmap", "splice", "mtd"),
    *("sg", "libzbc", "gfapi", "libhdfs", "libcufile", "ime_psync"),
    *("ime_psyncv", "libpmem", "pmemblk", "dev-dax"),
}
# With these it waits for each trim only.
BLOCKING_TRIM_ENGINES = {"libaio", "io_uring", "posixaio"}
QUEUEING_ENGINES = {
    *BLOCKING_TRIM_ENGINES,
    *("null", "io_uring_cmd", "windowsaio", "solarisaio", "xnvme", "libblkio"),
    *("spdk", "spdk_bdev", "nbd", "rbd", "rados", "libiscsi", "nfs", "dfs"),
    *("gfapi_async", "ime_aio"),
}
# These do no block I/O.
OTHER_ENGINES = re.compile(
    r"cpuio|net|netsplice|rdma|librpma_\w+|http|exec|falloc|ftruncate|e4defrag"
    "|(file|dir)(create|stat|delete)"
)
# These would change the I/O, but not at the values given here.
HARMLESS = dict.fromkeys(
    (
        *("verify_backlog", "trim_percentage", "pre_read", "bs_unaligned"),
        *("bs_is_seq_rand", "zoneskip", "ignore_zone_limits", "flow"),
        *("latency_target", "verify_only", "create_only", "file_append"),
        *("thinktime_iotime", "rate_ignore_thinktime", "serialize_overlap"),
        *("experimental_verify", "verify_state_load"),
    ),
    ("0",),
)
# fio gives up on a job that breaks one of these; until then they do nothing.
UNENFORCED = {"rate_min", "rate_iops_min", "rate_cycle", "max_latency"}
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
    | allrandrepeat | softrandommap | thinktime_spin
    | refill_buffers | scramble_buffers | zero_buffers | buffer_\w+
    | dedupe_\w+ | invalidate | fadvise_hint | fallocate | lockfile
    | create_(serialize|fsync|on_open) | allow_\w+ | unlink\w* | overwrite
    | fill_device | fill_fs | filename_format | unique_filename
    | exec_(pre|post)run | ioscheduler
    | continue_on_error | ignore_error | error_dump | exitall_on_error
    | iodepth_batch_(submit|complete_max) | userspace_reap | hipri\w*
    | fixedbufs | registerfiles | sqthread_poll\w* | nonvectored | force_async
    | nowait | cmd_type | cmdprio\w* | replay_redirect | read_iolog_chunked
    | verify_(fatal|dump|interval|offset|async\w*|state_save) | verifysort\w*
    """,
    re.VERBOSE,
)
