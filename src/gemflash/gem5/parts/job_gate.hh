#pragma once

#include <deque>
#include <functional>

#include "gemflash/core/event_queue.hh"
#include "gemflash/drive/block_device.hh"

namespace gem5::flash
{

/**
 * Stands between a Runner and its drive, and holds commands back during a
 * drain. A job's commands follow from its settings, so a checkpoint needs
 * only their count: a restore plays the job again, with the gate in place of
 * the drive.
 */
class JobGate : public gemflash::BlockRelay, private gemflash::Process
{
  public:
    /**
     * What a checkpoint holds. A lane is one of the job's numjobs copies; the
     * Runner passes its number as each command's cookie.
     */
    struct Progress
    {
        gemflash::Time started = 0;
        /** How many commands of each lane have reached the drive. */
        std::vector<uint64_t> passed;
        /** The lane of each command that is held back, oldest first. */
        std::vector<uint64_t> held;
    };

    JobGate(gemflash::EventQueue &events, gemflash::BlockDevice &behind);

    void submit(const gemflash::BlockCommand &command,
                gemflash::BlockClient &client, uint64_t lane) override;

    void setLanes(size_t count);
    void begin() { soFar.started = now(); }
    void close() { closed = true; }
    void open();

    const Progress &progress() const { return soFar; }
    /**
     * Plays the job again up to `saved`, without the drive. `start` is called
     * at the time when the job first began. The gate must be closed.
     */
    void replay(Progress saved, gemflash::Time until,
                std::function<void()> start);

  private:
    enum Event : uint8_t
    {
        Start,
        Completed
    };

    void handle(uint8_t kind, uint32_t lane) override;
    void replayOne(const gemflash::BlockCommand &command, uint64_t lane);

    gemflash::BlockClient *runner = nullptr;
    Progress soFar;
    bool closed = false;
    /** The commands that are held back, by lane. */
    std::vector<std::deque<gemflash::BlockCommand>> waiting;

    bool replaying = false;
    /** Each lane's commands so far in the replay. */
    std::vector<uint64_t> seen;
    gemflash::Time replayUntil = 0;
    std::function<void()> startJob;
};

} // namespace gem5::flash
