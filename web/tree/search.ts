import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { type FoundDecision, MOST_FOUND } from "../../src/domain/search/found.js";
import { searchQuery } from "../data/queries.js";
import { failureIn } from "../data/request.js";
import { useScene } from "../data/scene.js";
import { useView } from "../data/view.js";

/** What the server finds for the text in the search box. The tree stays whole until it has answered. */
export function useSearch() {
  const { search, showSuperseded } = useView().view;
  const { plan, scope } = useScene();
  const client = useQueryClient();
  const typed = search.trim();
  // One question is out at a time. What is typed meanwhile is asked once that has its answer.
  const [asked, setAsked] = useState(typed);
  const { data, error, isFetching } = useQuery(searchQuery(plan, scope, asked));
  if (asked !== typed && !isFetching) setAsked(typed);
  const answer = typed === "" ? undefined : data;

  const result = useMemo(() => {
    if (!answer) return null;
    const found = shownOf(answer.found, showSuperseded);
    return {
      words: answer.words,
      /** By decision, best first. */
      matches: new Map(found.slice(0, MOST_FOUND).map((it) => [it.decision_id, it.matches])),
      hasMore: found.length > MOST_FOUND,
      isOnlySuperseded: found.length === 0 && answer.found.length > 0,
    };
  }, [answer, showSuperseded]);

  return {
    result,
    /** The first search of a large plan takes seconds. */
    isWaiting: typed !== "" && !answer && !error,
    failure: typed !== "" && error ? failureIn(error) : null,
    /** The best match of all that has been typed, for which the answer may not have come yet. */
    async best(): Promise<string | undefined> {
      const query = searchQuery(plan, scope, typed);
      // A failure is shown through the query above.
      await client.prefetchQuery(query);
      const { found = [] } = client.getQueryData(query.queryKey) ?? {};
      return shownOf(found, showSuperseded)[0]?.decision_id;
    },
  };
}

function shownOf(found: readonly FoundDecision[], showSuperseded: boolean) {
  return found.filter(({ status }) => showSuperseded || status !== "superseded");
}
