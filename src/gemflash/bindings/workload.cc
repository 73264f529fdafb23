#include "gemflash/bindings/module.hh"
#include "gemflash/drive/drive.hh"
#include "gemflash/drive/memory_check.hh"
#include "gemflash/workload/fio/rules.hh"
#include "gemflash/workload/request_log.hh"
#include "gemflash/workload/runner.hh"

namespace gemflash
{
namespace
{

// COMMAND in workload/traces/replay.py has this layout.
static_assert(sizeof(TimedCommand) == 32 &&
              offsetof(BlockCommand, issuer) == 2);

std::shared_ptr<RequestList>
listFrom(const py::function &more, double sectorsWritten)
{
    const auto refill = [more] {
        const py::gil_scoped_acquire python;
        const py::bytes batch = more();
        return RequestList::fromBytes(batch);
    };
    return std::make_shared<RequestList>(std::vector<TimedCommand>(), refill,
                                         sectorsWritten);
}

py::dict
described(const Histogram &latencies)
{
    StatGroup points;
    latencies.describe(points, "");
    Readings readings;
    points.read(readings);
    return toDict(readings);
}

/** One run of a workload on a drive. */
struct Player
{
    Player(Drive &target, const std::optional<std::string> &path)
        : drive(target),
          kept(std::make_shared<Runner>(drive.events(), drive.ssd(),
                                        &drive.ssd().lookahead())),
          runner(*kept)
    {
        drive.keep(kept);
        if (path) {
            logTo(*path);
        }
    }

    /** Only before the first request. */
    void logTo(const std::string &path)
    {
        log = std::make_unique<RequestLog>(drive.ssd(), path);
        runner.submitThrough(*log);
    }

    void closeLog()
    {
        if (log) {
            log->close();
        }
    }

    /** The cap that start() will be given, for the checks of the jobs. */
    void limit(uint64_t requests)
    {
        runner.limit(requests ? requests : NoLimit);
    }

    void addJob(const SettingTexts &texts, uint64_t seed)
    {
        runner.add(JobConfig(texts), seed);
    }

    /**
     * `more` returns the bytes of some commands, and none at the end. A list
     * that `slips` keeps the gaps between its requests when one is late.
     */
    void addList(const py::function &more, uint32_t depth, uint64_t requests,
                 bool stonewall, double sectorsWritten, bool slips,
                 bool keepsTenants)
    {
        lastList = listFrom(more, sectorsWritten);
        Plan plan;
        plan.depth = depth ? depth : Plan::OpenLoop;
        plan.requests = requests ? requests : NoLimit;
        plan.stonewall = stonewall;
        plan.slips = slips;
        plan.keepsTenants = keepsTenants;
        plan.mostSectors = Plan::MostSectors;
        runner.add(lastList, plan);
    }

    /** Sets the last list's Rehearsal; `again` is None if it only reads. */
    void rehearseList(uint64_t sectors, const py::object &again, bool writes,
                      double rate)
    {
        lastList->givenRehearsal = {
            {},     sectors, again.is_none() ? nullptr : listFrom(again, 0),
            writes, 1,       rate};
    }

    bool awaitsAgeing() const { return drive.ssd().awaitsAgeing(); }

    void age(uint64_t seed, const py::object &progress)
    {
        JobMix mix = runner.mix(seed);
        mix.progress = interruptible(progress);
        const py::gil_scoped_release python;
        drive.ssd().age(mix);
    }

    void start(uint64_t requests, uint64_t warmRequests,
               const std::string &warmTime)
    {
        const Time time =
            setting::duration({warmTime, "warmup", "0..8640000s"});
        if (warmRequests || time) {
            runner.warmUp(warmRequests, time,
                          [this] { drive.ssd().resetStats(); });
        }
        limit(requests);
        const Writing writing = runner.writing();
        checkMemoryToWrite(drive.ssd().startedPlan(), writing.sectors,
                           writing.distinct);
        drive.ssd().lookahead().expectWrites(writing.mostDistinct);
        runner.start();
    }

    bool run(uint64_t events)
    {
        const py::gil_scoped_release python;
        return runner.run(events);
    }

    /** As run(), but for what follows the last request. */
    bool windDown(uint64_t events)
    {
        const py::gil_scoped_release python;
        return !drive.ssd().finish(drive.events(), Ssd::Ending::Pause, events);
    }

    void stop() { runner.stop(); }

    /** Lets the drive finish, but leaves the files to the caller. */
    void settle()
    {
        const py::gil_scoped_release python;
        drive.ssd().finish(drive.events(), Ssd::Ending::Pause);
    }

    void finish()
    {
        settle();
        closeLog();
        drive.flushFiles();
    }

    uint64_t submitted() const { return runner.submitted(); }
    uint64_t capacity() const { return drive.ssd().capacitySectors(); }
    bool zoned() const { return drive.ssd().zones(); }
    bool warmingUp() const { return runner.warmingUp(); }
    auto lengths() const { return runner.lengths().counts(); }

    py::list jobs() const
    {
        py::list all;
        for (size_t job = 0; job < runner.jobs(); ++job) {
            const JobStats &stats = runner.stats(job);
            Histogram latency;
            for (const Histogram &kind : stats.latencies) {
                latency.add(kind);
            }
            py::dict entry;
            entry["latency"] = described(latency);
            entry["read_latency"] =
                described(stats.latencies[size_t(Op::Read)]);
            entry["write_latency"] =
                described(stats.latencies[size_t(Op::Write)]);

            entry["requests"] = stats.requests;
            entry["sectors"] = stats.sectors;
            entry["late"] = stats.late;
            entry["first_submitted"] = stats.firstSubmitted;
            entry["last_submitted"] = stats.lastSubmitted;
            entry["last_completed"] = stats.lastCompleted;
            entry["first_due"] = stats.firstDue;
            entry["last_due"] = stats.lastDue;
            all.append(entry);
        }
        return all;
    }

    Drive &drive;
    std::unique_ptr<RequestLog> log;
    std::shared_ptr<Runner> kept;
    Runner &runner;
    std::shared_ptr<RequestList> lastList;
};

std::map<uint64_t, uint64_t>
drawLengths(const SettingTexts &texts, uint64_t seed, uint64_t most)
{
    constexpr uint64_t AnyDriveSectors = uint64_t(1) << 50;
    JobConfig job(texts);
    job.numjobs = 1;
    ZoneLayout anyZones;
    if (job.zonemode == "zbd") {
        anyZones = {1, {}, AnyDriveSectors, AnyDriveSectors};
        // Where its requests fall depends on a drive, but their lengths do
        // not.
        job.offset = job.offset_increment = "0";
        job.size = job.io_size = job.files_at = job.zonesize =
            job.zonecapacity = "";
    }
    // On a drive so large, a map or a read-back would be past its limit.
    if (job.filesize.empty() && (job.size.empty() || job.size.back() == '%')) {
        job.norandommap = true;
        job.do_verify = false;
    }
    const auto source =
        copiesOf(job, {AnyDriveSectors, anyZones}, seed, 0, most)[0].source;
    Lengths lengths;
    for (TimedCommand next; most > 0 && source->next(next);) {
        lengths.add(next.command);
        most -= next.command.op != Pause;
    }
    return lengths.counts();
}

void
bindWorkload(py::module_ &module)
{
    module.def("job_is_paced", [](const SettingTexts &texts) {
        const JobConfig job(texts);
        return followsFio(job) ? FioRules(job).shape.paced()
                               : JobShape(job).paced();
    });
    module.def("draw_lengths", drawLengths);
    module.attr("OPEN_LOOP_DEPTH") = Plan::OpenLoop;
    py::class_<Player>(module, "Player")
        .def(py::init<Drive &, const std::optional<std::string> &>(),
             py::arg("drive"), py::arg("log") = py::none(),
             py::keep_alive<1, 2>())
        .def("log_to", &Player::logTo)
        .def("close_log", &Player::closeLog)
        .def("limit", &Player::limit)
        .def("add_job", &Player::addJob)
        .def("add_list", &Player::addList, py::arg("more"), py::arg("depth"),
             py::arg("requests"), py::arg("stonewall"),
             py::arg("sectors_written") = 0, py::arg("slips") = false,
             py::arg("keeps_tenants") = false)
        .def("rehearse_list", &Player::rehearseList)
        .def("awaits_ageing", &Player::awaitsAgeing)
        .def("age", &Player::age)
        .def("start", &Player::start)
        .def("run", &Player::run)
        .def("wind_down", &Player::windDown)
        .def("stop", &Player::stop)
        .def("settle", &Player::settle)
        .def("finish", &Player::finish)
        .def("submitted", &Player::submitted)
        .def("capacity_sectors", &Player::capacity)
        .def("zoned", &Player::zoned)
        .def("warming_up", &Player::warmingUp)
        .def("lengths", &Player::lengths)
        .def("jobs", &Player::jobs);
}

const bool Added = addBindings(bindWorkload);

} // namespace
} // namespace gemflash
