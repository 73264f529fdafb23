"""What the flash SimObjects share: parameters made from the settings."""

from m5.objects.FlashDeclared import POLICY_KEYS, SETTINGS
from m5.params import Param, Port, VectorParam, VectorPort
from m5.SimObject import SimObject
from m5.util import fatal

__all__ = ["FlashPart", "FlashTimeline"]

DIE, CHANNEL, DRIVE = "FLASH DIE", "FLASH CHANNEL", "FLASH DRIVE"
for _part in (DIE, CHANNEL, DRIVE):
    Port.compat(_part, f"{_part} USER")


def offering_port(part, meaning):
    return Port(part, meaning)


def using_port(part, meaning):
    return Port(f"{part} USER", meaning, is_source=True)


def using_ports(part, meaning):
    return VectorPort(f"{part} USER", meaning, is_source=True)


def _value(kind, text):
    """All but counts and flags stay text, for the model's own parser."""
    if kind == "flag":
        return {"true": True, "false": False}[text]
    if kind not in ("count", "bigCount"):
        return text
    number = int(text) if text.isdigit() else float(text)
    if number % 1 or not 0 <= number < 2 ** (32 if kind == "count" else 64):
        raise ValueError(text)
    return int(number)


def setting_params(*files):
    """A parameter for each setting in the .def files, for a class's body."""
    settings = [each for file in files for each in SETTINGS[file]]
    types = {"count": "UInt32", "bigCount": "UInt64", "flag": "Bool"}
    params = {
        field: getattr(Param, types.get(kind, "String"))(
            _value(kind, default), f"{meaning} ({key})"
        )
        for kind, field, key, default, meaning in settings
    }
    fields = {key: (kind, field) for kind, field, key, *_ in settings}
    policy_keys = [
        key
        for folder in dict.fromkeys(file.split("/")[0] for file in files)
        for key in POLICY_KEYS.get(folder, [])
    ]

    def configure(self, texts):
        """Takes this object's settings from a map of texts by key."""
        for key in fields.keys() & texts.keys():
            kind, field = fields[key]
            try:
                setattr(self, field, _value(kind, texts[key]))
            except (KeyError, ValueError):
                form = "true or false" if kind == "flag" else "a whole number"
                fatal(f"{key}: cannot use '{texts[key]}'; write {form}")
        if isinstance(self, FlashPart):
            self.policy_options = [
                f"{key}={texts[key]}" for key in policy_keys if key in texts
            ]
        return self

    def setting_texts(self):
        """This object's settings, as texts by key."""
        texts = dict(
            str(option).split("=", 1)
            for option in getattr(self, "policy_options", [])
        )
        for key, (kind, field) in fields.items():
            text = str(getattr(self, field))
            texts[key] = text.lower() if kind == "flag" else text
        return texts

    return {
        **params,
        "configure": configure,
        "setting_texts": setting_texts,
        "policy_keys": lambda self: policy_keys,
    }


class FlashTimeline(SimObject):
    type = "FlashTimeline"
    cxx_header = "gemflash/gem5/timeline.hh"
    cxx_class = "gem5::FlashTimeline"


class FlashPart(SimObject):
    type = "FlashPart"
    cxx_header = "gemflash/gem5/part.hh"
    cxx_class = "gem5::FlashPart"
    abstract = True

    policy_options = VectorParam.String([], "Policies' options, as KEY=VALUE")
    extension_options = VectorParam.String(
        [], "Extensions and their settings, as make_drive() lists them"
    )

    def createCCObject(self):
        for option in self.policy_options:
            key, equals, _ = option.partition("=")
            if not equals or key not in self.policy_keys():
                known = ", ".join(self.policy_keys()) or "none"
                fatal(
                    f"{self.path()}: cannot use the policy option "
                    f"'{option}'; write KEY=VALUE (known keys: {known})"
                )
        SimObject.createCCObject(self)
