// SPDX-License-Identifier: MIT
/* bench/loading.py makes copies with other tags, so that each needs a map. */
const char tag[] = "tag:....";

int run(void)
{
	return 0;
}
