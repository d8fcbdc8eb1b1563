<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="skilltck certify" tests="8" failures="2" errors="2" time="1.500">
  <testsuite name="loading" tests="4" failures="1" errors="0" skipped="2" time="1.500">
    <properties>
      <property name="kit.version" value="0.1.0"></property>
      <property name="kit.digest" value="sha256:5f1e0c6b2a9d47e8830b6c1d2e3f405162738495a6b7c8d9e0f1a2b3c4d5e6f7"></property>
      <property name="implementation" value="sieve &lt;script&gt;alert(1)&lt;/script&gt; 1|2"></property>
      <property name="certifies" value="true"></property>
    </properties>
    <testcase name="loading.plain" classname="loading" time="0.000"></testcase>
    <testcase name="loading.bom" classname="loading" time="0.000">
      <skipped message="failed (should): got the skills [], want one named &#34;sorter&#34;">features/loading/a.feature:9: A byte order mark&#xA;line 12: Then the skill &#34;sorter&#34; is loaded&#xA;  got the skills [], want one named &#34;sorter&#34;</skipped>
    </testcase>
    <testcase name="loading.dashes" classname="loading" time="1.500">
      <failure message="the description: got &#34;&lt;script&gt;alert(1)&lt;/script&gt;&#34;, want &#34;a --- b&#34;">features/loading/a.feature:15: Dashes in a value&#xA;input:&#xA;  file sorter/SKILL.md:&#xA;    | description: a --- b&#xA;line 22: Then the skill &#34;sorter&#34; has the description &#34;a --- b&#34;&#xA;  the description: got &#34;&lt;script&gt;alert(1)&lt;/script&gt;&#34;, want &#34;a --- b&#34;&#xA;the implementation logged:&#xA;  �[31mwarning&#xA;fixture kept in:&#xA;  /tmp/skilltck-1/2</failure>
    </testcase>
    <testcase name="loading.folded" classname="loading" time="0.000">
      <skipped message="known failure (must): the description: got &#34;&gt;&#34;, want &#34;a b&#34;">features/loading/a.feature:25: A folded value&#xA;known-failure:&#xA;  the description: got &#34;&gt;&#34;, want &#34;a b&#34;</skipped>
    </testcase>
  </testsuite>
  <testsuite name="inventory" tests="1" failures="0" errors="1" skipped="0" time="0.000">
    <properties>
      <property name="kit.version" value="0.1.0"></property>
      <property name="kit.digest" value="sha256:5f1e0c6b2a9d47e8830b6c1d2e3f405162738495a6b7c8d9e0f1a2b3c4d5e6f7"></property>
      <property name="implementation" value="sieve &lt;script&gt;alert(1)&lt;/script&gt; 1|2"></property>
      <property name="certifies" value="true"></property>
      <property name="follows" value="toolnexus"></property>
    </properties>
    <testcase name="inventory.skip" classname="inventory" time="0.000">
      <error message="the adapter ended without an answer (exit status 3)">features/inventory/b.feature:2: A skip&#xA;error:&#xA;  the adapter ended without an answer (exit status 3)&#xA;  received: nothing</error>
    </testcase>
  </testsuite>
  <testsuite name="config" tests="1" failures="0" errors="0" skipped="1" time="0.000">
    <properties>
      <property name="kit.version" value="0.1.0"></property>
      <property name="kit.digest" value="sha256:5f1e0c6b2a9d47e8830b6c1d2e3f405162738495a6b7c8d9e0f1a2b3c4d5e6f7"></property>
      <property name="implementation" value="sieve &lt;script&gt;alert(1)&lt;/script&gt; 1|2"></property>
      <property name="certifies" value="true"></property>
    </properties>
    <testcase name="config.name" classname="config" time="0.000">
      <skipped message="not claimed">features/config/c.feature:2&#xA;</skipped>
    </testcase>
  </testsuite>
  <testsuite name="run" tests="2" failures="1" errors="1" skipped="0" time="0.000">
    <properties>
      <property name="kit.version" value="0.1.0"></property>
      <property name="kit.digest" value="sha256:5f1e0c6b2a9d47e8830b6c1d2e3f405162738495a6b7c8d9e0f1a2b3c4d5e6f7"></property>
      <property name="implementation" value="sieve &lt;script&gt;alert(1)&lt;/script&gt; 1|2"></property>
      <property name="certifies" value="true"></property>
    </properties>
    <testcase name="loading.plain" classname="run" time="0.000">
      <failure message="the known failure passes now"></failure>
    </testcase>
    <testcase name="the profile config was asked for, but the implementation does not claim it" classname="run" time="0.000">
      <error message="the profile config was asked for, but the implementation does not claim it"></error>
    </testcase>
  </testsuite>
</testsuites>
