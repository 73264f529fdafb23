#include "gemflash/drive/drive.hh"

#include "gemflash/bindings/module.hh"
#include "gemflash/core/image_file.hh"
#include "gemflash/front/nvme/settings.hh"
#include "gemflash/python/victim_policy.hh"

namespace gemflash
{
namespace
{

std::unique_ptr<Drive>
makeDrive(const SettingTexts &texts, uint64_t seed,
          const std::string &precondition, bool verify,
          const std::string &image, const py::object &victimPolicy,
          const py::object &progress, const std::string &checkpoint,
          const FirmwareOptions &firmware)
{
    StartOptions options{seed, precondition, verify, image};
    if (!victimPolicy.is_none()) {
        options.victimPolicy =
            std::make_shared<PythonVictimPolicy>(victimPolicy);
    }
    options.progress = interruptible(progress);
    options.checkpoint = checkpoint;
    options.firmware = firmware;
    const py::gil_scoped_release python;
    return std::make_unique<Drive>(texts, options);
}

void
bindDrive(py::module_ &module)
{
    py::class_<Recorder>(module, "Recorder")
        .def_readonly("start", &Recorder::start)
        .def_readonly("end", &Recorder::end)
        .def_readonly("left_out", &Recorder::leftOut)
        .def("operations", &Recorder::rows);
    py::class_<FirmwareOptions>(module, "FirmwareOptions")
        .def(py::init<std::string, bool, std::optional<uint16_t>>(),
             py::arg("elf") = "", py::arg("profile") = false,
             py::arg("gdb") = py::none());
    py::class_<Drive>(module, "Drive")
        .def(py::init(&makeDrive), py::arg("settings"), py::arg("seed") = 1,
             py::arg("precondition") = "fill", py::arg("verify") = false,
             py::arg("image") = "", py::arg("victim_policy") = py::none(),
             py::arg("progress") = py::none(), py::arg("checkpoint") = "",
             py::arg("firmware") = FirmwareOptions())
        .def_static(
            "facts",
            [](const SettingTexts &texts, const std::string &image,
               const FirmwareOptions &firmware) {
                NvmeSettings(texts).check();
                StartOptions options;
                options.image = image;
                options.firmware = firmware;
                return toDict(Drive::facts(texts, options));
            },
            py::arg("settings"), py::arg("image") = "",
            py::arg("firmware") = FirmwareOptions())
        .def_static(
            "unused_settings",
            [](const SettingTexts &texts, const FirmwareOptions &firmware) {
                StartOptions options;
                options.firmware = firmware;
                return Drive::unusedSettings(texts, options);
            })
        .def("trace_bus_to", &Drive::traceBusTo)
        .def("record", &Drive::record,
             py::return_value_policy::reference_internal)
        .def("flush_files", &Drive::flushFiles)
        .def("finish",
             [](Drive &drive) { drive.finish(Ssd::Ending::Complete); })
        .def("save",
             [](Drive &drive, const std::string &image) {
                 drive.ssd().finish(drive.events(), Ssd::Ending::Complete);
                 drive.ssd().save(image);
             })
        .def("now", [](Drive &drive) { return drive.events().now(); })
        .def("drain",
             [](Drive &drive) {
                 drive.ssd().drain();
                 while (!drive.ssd().drained()) {
                     GEMFLASH_CHECK(drive.events().step());
                 }
             })
        .def("resume", [](Drive &drive) { drive.ssd().resume(); })
        .def("save_checkpoint",
             [](Drive &drive, const std::string &file) {
                 drive.ssd().saveCheckpoint(file);
             })
        .def("restore_checkpoint",
             [](Drive &drive, const std::string &file, Time taken) {
                 drive.events().advanceTo(taken);
                 drive.ssd().restoreCheckpoint(file);
             })
        .def("reset_stats", [](Drive &drive) { drive.ssd().resetStats(); })
        .def("readings",
             [](Drive &drive) { return toDict(drive.ssd().readings()); })
        .def("meanings", [](Drive &drive) {
            py::dict meanings;
            for (const Reading &reading : drive.ssd().readings()) {
                if (reading.name.rfind("series.", 0) != 0) {
                    meanings[py::str(reading.name)] =
                        py::make_tuple(int(reading.unit), reading.meaning);
                }
            }
            return meanings;
        });
    module.def("duration", [](const char *key, const std::string &text,
                              const char *range) {
        return setting::duration({text, key, range});
    });
    module.def("is_whole_image", isWholeImage);
}

const bool Added = addBindings(bindDrive);

} // namespace
} // namespace gemflash
