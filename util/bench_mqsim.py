"""Runs the user's MQSim on a drive like `reference`, for bench.py.

It gets its fastest settings: an ideal map, and no cache.
"""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from bench_process import Usage, measure

REFERENCE = {"channels": 8, "ways": 4, "blocks": 2048, "pages": 256}
DIES = PLANES = 2
PAGE_SECTORS = 16


class Flow(NamedTuple):
    """A workload at depth 32, and the drive that it runs on."""

    reads: int = 100
    """Per cent."""
    kib: int = 8
    sequential: bool = False
    geometry: Mapping[str, int] = REFERENCE
    spare: float = 0.07
    """Of the flash."""
    warmup: int = 0
    """Requests that run before those that are timed."""
    requests: int = 0
    """Those that are timed, if fewer than ours."""


def _drive(flow: Flow) -> dict[str, object]:
    flash = {
        "Flash_Technology": "SLC",
        "CMD_Suspension_Support": "NONE",
        "Block_Erase_Latency": 3_800_000,
        "Die_No_Per_Chip": DIES,
        "Plane_No_Per_Die": PLANES,
        "Block_No_Per_Plane": flow.geometry["blocks"],
        "Page_No_Per_Block": flow.geometry["pages"],
        "Page_Capacity": PAGE_SECTORS * 512,
    }
    for page in "LSB", "CSB", "MSB":
        flash[f"Page_Read_Latency_{page}"] = 75_000
        flash[f"Page_Program_Latency_{page}"] = 750_000
    return {
        "Host_Parameter_Set": {
            "PCIe_Lane_Bandwidth": 1,
            "PCIe_Lane_Count": 4,
        },
        "Device_Parameter_Set": {
            "Enabled_Preconditioning": "false",
            "Ideal_Mapping_Table": "true",
            "Overprovisioning_Ratio": flow.spare,
            "GC_Block_Selection_Policy": "GREEDY",
            "Preemptible_GC_Enabled": "false",
            "Flash_Channel_Count": flow.geometry["channels"],
            "Chip_No_Per_Channel": flow.geometry["ways"],
            "Channel_Transfer_Rate": 333,
            "Flash_Parameter_Set": flash,
        },
    }


def _workload(
    flow: Flow, requests: int, trace: Path | None
) -> dict[str, object]:
    def numbers(count: int) -> str:
        return ",".join(map(str, range(count)))

    shared = {
        "Priority_Class": "HIGH",
        "Device_Level_Data_Caching_Mode": "TURNED_OFF",
        "Channel_IDs": numbers(flow.geometry["channels"]),
        "Chip_IDs": numbers(flow.geometry["ways"]),
        "Die_IDs": numbers(DIES),
        "Plane_IDs": numbers(PLANES),
        "Initial_Occupancy_Percentage": 0,
    }
    if trace:
        return {
            "IO_Flow_Parameter_Set_Trace_Based": shared
            | {
                "File_Path": trace,
                "Percentage_To_Be_Executed": 100,
                "Relay_Count": 1,
                "Time_Unit": "NANOSECOND",
            }
        }
    pattern = "STREAMING" if flow.sequential else "RANDOM_UNIFORM"
    return {
        "IO_Flow_Parameter_Set_Synthetic": shared
        | {
            "Working_Set_Percentage": 100,
            "Synthetic_Generator_Type": "QUEUE_DEPTH",
            "Average_No_of_Reqs_in_Queue": 32,
            "Read_Percentage": flow.reads,
            "Address_Distribution": pattern,
            "Generated_Aligned_Addresses": "true",
            "Address_Alignment_Unit": PAGE_SECTORS,
            "Request_Size_Distribution": "FIXED",
            "Average_Request_Size": flow.kib * 2,
            "Variance_Request_Size": 0,
            "Percentage_of_Hot_Region": 0,
            "Bandwidth": 0,
            "Seed": 1,
            "Stop_Time": 0,
            "Total_Requests_To_Generate": requests,
        }
    }


def _element(name: str, content: object) -> ElementTree.Element:
    element = ElementTree.Element(name)
    if isinstance(content, dict):
        element.extend(_element(*child) for child in content.items())
    else:
        element.text = str(content)
    return element


def _write(path: Path, name: str, content: object) -> str:
    tree = ElementTree.ElementTree(_element(name, content))
    ElementTree.indent(tree)
    tree.write(path, xml_declaration=True)
    return str(path)


def run_mqsim(
    binary: Path, flow: Flow, requests: int, trace: Path | None, work: Path
) -> tuple[Usage, int]:
    """Returns what it cost, and how many requests it served."""
    scenario = {"IO_Scenario": _workload(flow, requests, trace)}
    drive = _write(work / "ssd.xml", "Execution_Parameter_Set", _drive(flow))
    load = _write(work / "load.xml", "MQSim_IO_Scenarios", scenario)
    usage, output = measure([str(binary.resolve()), "-i", drive, "-w", load])
    found = re.search(r"requests serviced:\s*(\d+)", output)
    if not found:
        sys.exit(f"{binary} did not say what it served:\n{output[-500:]}")
    if int(found[1]) != requests:
        print(f"MQSim served {found[1]} of {requests}", file=sys.stderr)
    return usage, int(found[1])
