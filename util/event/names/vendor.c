#include "util/event/names/vendor.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <perfmon/pfmlib_perf_event.h>

/* The library also has a made-up PMU for the kernel's generic events, which we know ourselves. */
static bool is_real_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return id != PFM_PMU_PERF_EVENT && id != PFM_PMU_PERF_EVENT_RAW &&
	       pfm_get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present;
}

bool vendor_event__encode(const char *name, struct perf_event_attr *attr)
{
	struct perf_event_attr encoded = { .size = sizeof(encoded) };
	pfm_perf_encode_arg_t encoding = { .attr = &encoded, .size = sizeof(encoding) };
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu;

	if (pfm_initialize() != PFM_SUCCESS ||
	    pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) ||
	    pfm_get_event_info(encoding.idx, PFM_OS_NONE, &event) || !is_real_pmu(event.pmu, &pmu))
		return false;
	attr->type = encoded.type;
	attr->config = encoded.config;
	attr->config1 = encoded.config1;
	attr->config2 = encoded.config2;
	return true;
}

static void visit(struct vendor_visitor *visitor, const char *model, const char *event,
		  const char *mask, const char *description)
{
	AUTO_FREE char *name = text__lower(xasprintf("%s%s%s", event, *mask ? "." : "", mask));

	visitor->visit(visitor, &(struct vendor_event){ model, name, description });
}

static void visit_masks(struct vendor_visitor *visitor, const char *model, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
		    mask.type == PFM_ATTR_UMASK) {
			visit(visitor, model, event.name, mask.name, mask.desc);
			has_masks = true;
		}
	}
	if (!has_masks)
		visit(visitor, model, event.name, "", event.desc);
}

void vendor_event__for_each(struct vendor_visitor *visitor)
{
	if (pfm_initialize() != PFM_SUCCESS)
		return;
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu;

		if (!is_real_pmu(id, &pmu))
			continue;
		for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index))
			visit_masks(visitor, pmu.name, index);
	}
}
