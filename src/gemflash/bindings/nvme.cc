#include <cstring>
#include <map>

#include "gemflash/bindings/module.hh"
#include "gemflash/drive/drive.hh"
#include "gemflash/front/nvme/controller.hh"

namespace gemflash
{
namespace
{

/** Sits before a drive, lists its commands, and fails them on request. */
class Tap : public BlockRelay, BlockClient
{
  public:
    using BlockRelay::BlockRelay;

    DriveHealth health() const override
    {
        DriveHealth told = drive.health();
        told.readOnly |= failWrites;
        return told;
    }

    void submit(const BlockCommand &command, BlockClient &from,
                uint64_t cookie) override
    {
        commands.append(py::make_tuple(nameOf(command.asked()),
                                       command.first.value, command.sectors,
                                       command.fua));
        client = &from;
        drive.submit(command, *this, cookie);
    }

    py::list commands;
    bool failReads = false;
    bool failWrites = false;

  private:
    void completed(const Completion &completion) override
    {
        Completion told = completion;
        if (failReads && completion.command.op == Op::Read) {
            told.outcome = Outcome::MediaError;
        } else if (failWrites && completion.command.op == Op::Write) {
            told.outcome = Outcome::ReadOnly;
        }
        client->completed(told);
    }

    BlockClient *client = nullptr;
};

/** An NVMe drive whose host is a Python program, which serves `calls`. */
class NvmeBench : NvmePlatform, Log
{
  public:
    NvmeBench(const SettingTexts &texts, const std::string &name)
        : drive(texts, verifying()), tap(drive.ssd()),
          controller(NvmeSettings(texts), *this)
    {
        controller.start(drive.events(), tap, name);
        controller.setLog(this);
    }

    /** Ends a transfer. Takes a read's bytes, or returns a write's. */
    py::bytes finish(uint32_t token, const std::string &data)
    {
        const Transfer transfer = transfers.at(token);
        if (data.size() != (transfer.into ? transfer.bytes : 0)) {
            throw py::value_error("the data does not fit the transfer");
        }
        transfers.erase(token);
        controller.dmaDone(token);
        if (!transfer.into) {
            return {reinterpret_cast<const char *>(transfer.from),
                    transfer.bytes};
        }
        std::memcpy(transfer.into, data.data(), data.size());
        return {};
    }

    Drive drive;
    Tap tap;
    NvmeController controller;
    py::list calls;
    bool logging = false;

  private:
    struct Transfer
    {
        uint8_t *into;
        const uint8_t *from;
        uint32_t bytes;
    };

    static StartOptions verifying()
    {
        StartOptions options;
        options.verify = true;
        return options;
    }

    void dmaRead(uint64_t address, uint32_t bytes, uint8_t *into,
                 uint32_t token) override
    {
        open("read", address, {into, nullptr, bytes}, token);
    }

    void dmaWrite(uint64_t address, uint32_t bytes, const uint8_t *from,
                  uint32_t token) override
    {
        open("write", address, {nullptr, from, bytes}, token);
    }

    void open(const char *kind, uint64_t address, Transfer transfer,
              uint32_t token)
    {
        GEMFLASH_CHECK(transfer.bytes > 0 && transfers.count(token) == 0);
        transfers[token] = transfer;
        calls.append(py::make_tuple(kind, address, transfer.bytes, token));
    }

    void sendMsi(uint64_t address, uint32_t data) override
    {
        calls.append(py::make_tuple("msi", address, data));
    }
    void postIntx() override { calls.append(py::make_tuple("post")); }
    void clearIntx() override { calls.append(py::make_tuple("clear")); }
    void becameIdle() override { calls.append(py::make_tuple("idle")); }
    void warn(const std::string &text) override
    {
        calls.append(py::make_tuple("warn", text));
    }
    bool enabled() const override { return logging; }
    void write(const std::string &line) override
    {
        calls.append(py::make_tuple("log", line));
    }

    std::map<uint32_t, Transfer> transfers;
};

template <auto Read>
py::bytes
readSpace(NvmeBench &bench, uint64_t offset, size_t bytes)
{
    std::string data(bytes, '\xEE');
    (bench.controller.*Read)(offset, reinterpret_cast<uint8_t *>(data.data()),
                             bytes);
    return data;
}

template <auto Write>
void
writeSpace(NvmeBench &bench, uint64_t offset, const std::string &data)
{
    (bench.controller.*Write)(
        offset, reinterpret_cast<const uint8_t *>(data.data()), data.size());
}

void
bindNvme(py::module_ &module)
{
    using Bench = NvmeBench;
    py::class_<Bench>(module, "NvmeBench")
        .def(py::init<const SettingTexts &, const std::string &>())
        .def_readonly("calls", &Bench::calls)
        .def_readwrite("logging", &Bench::logging)
        .def("finish", &Bench::finish)
        .def("read_bar", &readSpace<&NvmeController::readBar>)
        .def("write_bar", &writeSpace<&NvmeController::writeBar>)
        .def("read_config", &readSpace<&NvmeController::readConfig>)
        .def("write_config", &writeSpace<&NvmeController::writeConfig>)
        .def("disable_intx",
             [](Bench &bench, bool disabled) {
                 bench.controller.setIntxDisabled(disabled);
             })
        .def("intx_pending",
             [](Bench &bench) { return bench.controller.intxPending(); })
        .def("stop_fetching",
             [](Bench &bench) { bench.controller.stopFetching(); })
        .def("resume_fetching",
             [](Bench &bench) { bench.controller.resumeFetching(); })
        .def("idle", [](Bench &bench) { return bench.controller.idle(); })
        .def("use_contents",
             [](Bench &bench, const std::string &path, bool writeThrough) {
                 bench.controller.useContents(path, writeThrough);
             })
        .def("save_checkpoint",
             [](Bench &bench, const std::string &file) {
                 if (!bench.controller.idle()) {
                     throw py::value_error("the controller is not idle");
                 }
                 bench.controller.stopFetching();
                 bench.controller.saveCheckpoint(file);
             })
        .def("restore_checkpoint",
             [](Bench &bench, const std::string &file) {
                 bench.controller.restoreCheckpoint(file);
             })
        .def("now", [](Bench &bench) { return bench.drive.events().now(); })
        .def("run_through",
             [](Bench &bench, Time time) {
                 EventQueue &events = bench.drive.events();
                 events.runThrough(std::max(time, events.now()));
             })
        .def("step", [](Bench &bench) { return bench.drive.events().step(); })
        .def("drive_commands", [](Bench &bench) { return bench.tap.commands; })
        .def(
            "fail",
            [](Bench &bench, bool reads, bool writes) {
                bench.tap.failReads = reads;
                bench.tap.failWrites = writes;
            },
            py::arg("reads") = false, py::arg("writes") = false)
        .def("reset_stats",
             [](Bench &bench) { bench.controller.stats().reset(); })
        .def("drive_stats",
             [](Bench &bench) { return toDict(bench.drive.ssd().readings()); })
        .def("stats", [](Bench &bench) {
            Readings readings;
            bench.controller.stats().read(readings);
            return toDict(readings);
        });
}

const bool Added = addBindings(bindNvme);

} // namespace
} // namespace gemflash
