#pragma once

#include <optional>

#include "gemflash/gem5/controller.hh"
#include "gemflash/workload/request_log.hh"
#include "gemflash/workload/runner.hh"
#include "params/FlashJob.hh"

namespace gem5
{

/** Block I/O with no CPU: a synthetic job, or a list of timed requests. */
class FlashJob : public SimObject
{
  public:
    PARAMS(FlashJob);
    explicit FlashJob(const Params &p);

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void startup() override;

  private:
    void finish();

    flash::UsingPort<FlashController> drivePort;
    std::optional<gemflash::RequestLog> requestLog;
    std::optional<gemflash::Runner> runner;
};

} // namespace gem5
