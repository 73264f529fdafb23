#pragma once

#include <deque>
#include <memory>
#include <set>

#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/drive/block_device.hh"
#include "gemflash/workload/zones/zone_rules.hh"

namespace gemflash
{

/**
 * What fio's zonemode=zbd does, for all of a run's jobs: it moves each write
 * to a write pointer and each read to data, and resets a zone that is full.
 */
class ZonedHost : private BlockClient
{
  public:
    /** `device` may change until the first request. */
    ZonedHost(BlockDevice *&device, BlockClient &owner)
        : drive(device), client(owner)
    {}

    /** `lane` is the cookie that the owner gets with the job's completions. */
    void add(uint32_t lane, const ZoneRules &rules);
    bool imitates() const { return !jobs.empty() && !drive->zones(); }
    /** Takes a command for the job's plain drive. It may have to wait. */
    void submit(uint32_t lane, const BlockCommand &command);

  private:
    /** The host's own account of a zone. Lengths are in sectors. */
    struct Zone
    {
        /** Where its next write goes, and how much the drive has taken. */
        uint64_t pointer = 0;
        uint64_t readable = 0;
        uint32_t commands = 0;
        uint32_t opener = NoIndex;
        bool open = false;
        /** It is full, but the drive may not know that yet. */
        bool filling = false;
        /** A command failed, so this account is not to be trusted. */
        bool doubted = false;
        bool failed = false;
    };

    struct Job
    {
        ZoneRules rules;
        uint32_t lane;
        /** The zone that a sequential job writes; NoIndex before its first. */
        uint32_t current = NoIndex;
        /** It grows by zone_reset_frequency with each write. */
        double resetsDue = 0;
        bool awaitsReset = false;
        std::deque<BlockCommand> held = {};
    };

    void completed(const Completion &completion) override;
    void readAccount(uint32_t id);
    void readFirstAccounts();
    void drain(Job &job);
    // Both are false if the command must wait.
    bool steer(Job &job, BlockCommand command);
    bool steerWrite(Job &job, BlockCommand command, uint32_t wanted);

    bool steerRead(const Job &job, BlockCommand &command,
                   uint32_t wanted) const;
    uint32_t nextInOrder(const Job &job) const;
    uint32_t withinLimits(const Job &job, uint32_t wanted) const;
    bool resetIsDue(Job &job) const;
    void setOpen(uint32_t id, bool open);
    void empty(uint32_t id);
    void send(const Job &job, uint32_t id, const BlockCommand &command);

    BlockDevice *&drive;
    BlockClient &client;
    ZoneLayout layout;
    /** By lane; null for a job without zones. */
    std::vector<std::unique_ptr<Job>> jobs;
    std::vector<Zone> zones;
    std::vector<uint32_t> openZones;
    std::set<uint32_t> withData;
    uint32_t filling = 0;
    /** The commands that all the jobs hold. */
    size_t held = 0;
};

} // namespace gemflash
