#pragma once

#include <optional>

#include "gemflash/gem5/parts/controller.hh"
#include "gemflash/gem5/parts/job_gate.hh"
#include "gemflash/workload/request_log.hh"
#include "gemflash/workload/runner.hh"
#include "params/FlashJob.hh"

namespace gem5
{

/** Block I/O with no CPU: a synthetic job, or a list of timed requests. */
class FlashJob : public SimObject, private FlashTimeline::Member
{
  public:
    PARAMS(FlashJob);
    explicit FlashJob(const Params &p);

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void startup() override;
    void serialize(CheckpointOut &cp) const override;
    void loadState(CheckpointIn &cp) override { timeline().loadState(cp); }

  private:
    void park() override;
    void unpark() override;
    void replay(CheckpointIn &cp, gemflash::Time until) override;
    void finish();
    void exitIfDue();
    /** A hash of every parameter that decides the job's commands. */
    uint64_t identity() const;
    FlashTimeline &timeline() const { return drivePort.part().timeline(); }

    flash::UsingPort<FlashController> drivePort;
    std::optional<gemflash::RequestLog> requestLog;
    std::optional<flash::JobGate> gate;
    std::optional<gemflash::Runner> runner;
    bool started = false;
    bool parked = false;
    bool exited = false;
};

} // namespace gem5
