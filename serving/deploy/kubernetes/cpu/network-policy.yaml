# TF Serving asks nobody who they are, and a model may quote your text. So only the pods that have
# this label reach it. One in another namespace needs the label on its namespace too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clozeflow
spec:
  podSelector:
    matchLabels: {app: clozeflow}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {clozeflow-client: "true"}
        - namespaceSelector:
            matchLabels: {clozeflow-client: "true"}
          podSelector:
            matchLabels: {clozeflow-client: "true"}
      ports:
        - {protocol: TCP, port: 8500}
        - {protocol: TCP, port: 8501}
