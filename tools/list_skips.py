"""Lists the tests that ctest's JUnit file shows as skipped, each with the reason that it gave."""

import os
import re
import sys
from xml.etree import ElementTree


def main() -> int:
    unexpected = []
    for entry in ElementTree.parse(sys.argv[1]).iter("testcase"):
        name = entry.attrib["name"]
        # Our own tests print "skipped: ...", and pytest prints "SKIPPED [count] ...".
        reasons = re.findall(r"(?im)^skipp(?:ed|ing)[: ] *(.*)", entry.findtext("system-out", ""))
        if entry.find("skipped") is not None and not reasons:
            reasons = ["it ran no test"]
        for reason in reasons:
            print(f"Skipped in {name}: {reason}")
        if reasons and not re.search("cuda|gpu", name):
            unexpected.append(name)
    if unexpected and os.environ.get("TEXELNET_NO_SKIPS") == "1":
        print("Only tests that need a GPU may be skipped, not those of", ", ".join(unexpected))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
