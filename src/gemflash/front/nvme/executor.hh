#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

/**
 * Takes each fetched command through its steps, as a Job. A job is "held"
 * while it waits to conclude, as an event request waits for an event.
 */
class Executor
{
  public:
    explicit Executor(Subsystem &whole) : parts(whole) {}

    void begin(uint16_t queue, const Command &command);
    /** One of the job's transfers or drive commands has ended. */
    void resume(uint32_t id);
    /** Asks each held job again whether it can conclude. */
    void retryHeld();
    /** Every job ends at its next step, for a reset. */
    void abortAll();
    /** Call it only while every live job is held. */
    void visit(Archive &archive);

    Job &operator[](uint32_t id) const { return jobs[id]; }
    /** The first live job for which `test` holds, or null. */
    template <class Test> Job *find(Test test) const
    {
        for (uint32_t id = 0; id < jobsMade; ++id) {
            if (jobs[id].step != Job::Step::Free && test(jobs[id])) {
                return &jobs[id];
            }
        }
        return nullptr;
    }

  private:
    Job &open(uint16_t queue, const Command &command);
    void advance(Job &job);
    Status check(Job &job);
    void moveData(Job &job);
    void complete(Job &job);

    Subsystem &parts;
    Pool<Job> jobs;
    uint32_t jobsMade = 0;
    uint64_t fetched = 0;
    std::vector<uint32_t> held;
    std::vector<uint32_t> retrying;
};

} // namespace gemflash::nvme
