#pragma once

#include <deque>

#include "gemflash/controller/client.hh"
#include "gemflash/controller/hardware/hardware.hh"

namespace gemflash
{

/**
 * Takes requests through the controller's hardware. In: the firmware, and then
 * a read's room and map entries, or a write's data. Out: a read's data, and
 * the firmware.
 */
class HostStages : public ControllerClient,
                   private Process,
                   private TransferClient
{
  public:
    class Server
    {
      public:
        virtual ~Server() = default;
        virtual void serve(Request &request) = 0;
    };

    static bool needed(const ControllerSettings &settings,
                       const Hardware &hardware)
    {
        return settings.firmware_cores > 0 || hardware.fabric.takesTime() ||
               hardware.staging.limited() || hardware.steps.delayCommands() ||
               settings.read_latency + settings.write_latency +
                       settings.append_latency + settings.zone_latency >
                   0;
    }

    HostStages(const Geometry &shape, Hardware &parts, Pool<Request> &pool,
               Server &below, ControllerClient &above, EventQueue &events);

    void submit(Request &request);
    void dataReady(Request &request, uint32_t sectors, Origin origin) override;
    void done(Request &request) override;

  private:
    enum Event : uint8_t
    {
        Accepted,
        Completed,
        RoomMade
    };

    /** Something that the fabric is moving for a request. */
    struct Errand
    {
        uint32_t id = 0;
        Request *request = nullptr;
        /** Of data for the host; 0 while the request is on its way in. */
        uint32_t sectors = 0;
    };

    struct Progress
    {
        uint64_t sectorsOut = 0;
        /** What a read has yet to send, and the staging bytes for that. */
        uint64_t sectorsStaged = 0;
        uint64_t room = 0;
        uint32_t errands = 0;
        bool served = false;
    };

    uint64_t unitsOf(const BlockCommand &command) const;
    uint32_t makeErrand(Request &request, uint32_t sectors);
    void continueAt(Request &request, Event event, Time when);
    void handle(uint8_t kind, uint32_t id) override;
    void transferred(uint32_t id) override;
    void stageReads();
    void bringIn(Request &request);
    void sendOut(Request &request, uint32_t sectors, Origin origin);
    void freeRoom(Progress &own, uint64_t bytes);
    void completeIfReady(Request &request);

    const Geometry &geometry;
    Hardware &hardware;
    Pool<Request> &requests;
    Server &server;
    ControllerClient &client;
    Pool<Errand> errands;
    /** Requests that wait for room in the staging buffer. */
    std::deque<Request *> unstaged;
    /** By request id. */
    std::vector<Progress> progress;
};

} // namespace gemflash
